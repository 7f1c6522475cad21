import { IconChevronDown, IconChevronRight, type Icon } from "@tabler/icons-react";
import { useState, type ReactNode } from "react";

interface Props {
  icon: Icon;
  label: string;
  detail?: string;
  startsOpen?: boolean;
  action?: ReactNode;
  children: ReactNode;
}

/** An entry of a tree, whose children exist only while it is open. */
export function Branch({ icon: Glyph, label, detail, startsOpen = false, action, children }: Props) {
  const [open, setOpen] = useState(startsOpen);
  const Chevron = open ? IconChevronDown : IconChevronRight;
  return (
    <li>
      <div className="branch">
        <button className="tree-item" aria-expanded={open} title={label} onClick={() => setOpen(!open)}>
          <Chevron size={12} /> <Glyph size={15} stroke={1.6} /> <span className="clip">{label}</span>{" "}
          {detail && <small className="clip">{detail}</small>}
        </button>
        {action}
      </div>
      {open && children}
    </li>
  );
}

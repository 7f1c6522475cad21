import { Button, Group, useComputedColorScheme, useMantineColorScheme } from "@mantine/core";
import { IconLanguage, IconMoon, IconSun } from "@tabler/icons-react";
import { Link } from "wouter";
import { AccountMenu, WorkspaceMenu } from "../access/AccountMenu";
import { language, switchLanguage } from "../i18n";
import { IconButton } from "../ui";
import { m } from "./messages";

export function Header() {
  const dark = useComputedColorScheme() === "dark";
  const { setColorScheme } = useMantineColorScheme();
  return (
    <header>
      <a className="skip" href="#content">
        {m.skip}
      </a>
      <Link href="/studio" className="brand">
        <svg viewBox="0 0 16 16" width="18" height="18" aria-hidden>
          <path d="M2 4h12M2 8h8.5M2 12h5" />
        </svg>
        Sluice
      </Link>
      <WorkspaceMenu />
      <Group gap={4} ml="auto" wrap="nowrap">
        <Button
          variant="subtle"
          color="gray"
          leftSection={<IconLanguage size={16} />}
          onClick={() => switchLanguage(language === "en" ? "zh" : "en")}
        >
          {m.otherLanguage}
        </Button>
        <IconButton
          icon={dark ? IconSun : IconMoon}
          label={dark ? m.light : m.dark}
          onClick={() => setColorScheme(dark ? "light" : "dark")}
        />
        <AccountMenu />
      </Group>
    </header>
  );
}

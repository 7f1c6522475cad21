import { createTheme, type CSSVariablesResolver } from "@mantine/core";
import { common } from "./messages";

const small = { defaultProps: { size: "xs" } };
const fields = [
  "Input",
  "InputWrapper",
  "TextInput",
  "Textarea",
  "PasswordInput",
  "NumberInput",
  "Select",
  "NativeSelect",
  "MultiSelect",
  "TagsInput",
  "Autocomplete",
  "FileInput",
];

export const theme = createTheme({
  primaryColor: "sluice",
  primaryShade: 8,
  colors: {
    sluice: [
      "#e1f1f4",
      "#c7e5ec",
      "#a3d8e3",
      "#82cedd",
      "#62c5d8",
      "#35a9c0",
      "#1a91a8",
      "#0f8197",
      "#0b7285",
      "#095e6e",
    ],
    dark: [
      "#dfe3e9",
      "#bcc4ce",
      "#9ca6b3",
      "#6b7684",
      "#39414c",
      "#2b313a",
      "#1f242b",
      "#16191e",
      "#121418",
      "#0d0f12",
    ],
    red: ["#fdebeb", "#ffdcdc", "#ffc2c2", "#ffa8a8", "#ff9090", "#f26a6a", "#e04848", "#d2383b", "#c22a2f", "#a51f25"],
  },
  fontFamily:
    'Inter, system-ui, -apple-system, "Segoe UI", Roboto, "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif',
  fontFamilyMonospace: "var(--mono)",
  fontSizes: { xs: "13px", sm: "13px", md: "13px", lg: "15px", xl: "18px" },
  defaultRadius: 6,
  cursorType: "pointer",
  respectReducedMotion: true,
  components: {
    ...Object.fromEntries([...fields, "Checkbox", "Radio", "SegmentedControl"].map((name) => [name, small])),
    Button: { ...small, styles: { root: { fontWeight: 500 } } },
    Modal: {
      defaultProps: {
        closeButtonProps: { "aria-label": common.close },
        overlayProps: { backgroundOpacity: 0.45 },
        transitionProps: { duration: 0 },
      },
      styles: { title: { fontSize: 15, fontWeight: 650, overflowWrap: "anywhere" } },
    },
    Menu: { defaultProps: { shadow: "md", transitionProps: { duration: 0 }, withInitialFocusPlaceholder: false } },
    Tooltip: { defaultProps: { openDelay: 400, fz: 12, events: { hover: true, focus: true, touch: false } } },
    Notification: { defaultProps: { withBorder: true, closeButtonProps: { "aria-label": common.close } } },
  },
});

const shared = {
  "--mantine-color-body": "var(--surface)",
  "--mantine-color-text": "var(--text)",
  "--mantine-color-dimmed": "var(--muted)",
  "--mantine-color-error": "var(--danger)",
  "--mantine-color-anchor": "var(--accent)",
  "--mantine-color-red-text": "var(--danger)",
};

export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: { ...shared, "--mantine-color-placeholder": "#6e7783" },
  dark: { ...shared, "--mantine-color-placeholder": "#87919e" },
});

import { MantineProvider } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { QueryClientProvider } from "@tanstack/react-query";
import { Gate } from "./access/Gate";
import { queries } from "./api/queries";
import { Shell } from "./shell/Shell";
import { Confirmations } from "./ui/confirm";
import { cssVariables, theme } from "./ui/theme";

export function App() {
  return (
    <MantineProvider theme={theme} cssVariablesResolver={cssVariables} defaultColorScheme="auto">
      <QueryClientProvider client={queries}>
        <Gate>
          <Shell />
        </Gate>
        <Confirmations />
        <Notifications position="bottom-right" limit={3} />
      </QueryClientProvider>
    </MantineProvider>
  );
}

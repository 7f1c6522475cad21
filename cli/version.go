package cli

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"sluice/internal/base/version"
)

func versionCommand() *cobra.Command {
	command := &cobra.Command{Use: "version", Short: "Print the version of this program", Args: cobra.NoArgs}
	format := command.Flags().String("format", "text", "text or json")
	command.RunE = func(*cobra.Command, []string) (err error) {
		switch info := version.Current(); *format {
		case "json":
			return json.NewEncoder(command.OutOrStdout()).Encode(info)
		case "text":
			_, err = fmt.Fprintf(command.OutOrStdout(), "sluice %s (%s, %s)\n", info.Version, info.Go, info.Platform)
			return err
		}
		return usagef("--format must be text or json")
	}
	return command
}

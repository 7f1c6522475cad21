package cli

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"

	"github.com/spf13/cobra"

	"sluice/internal/config"
	"sluice/server"
	"sluice/sqlgateway"
)

func serveCommand() *cobra.Command {
	command := &cobra.Command{Use: "serve", Short: "Start the service and its console", Args: cobra.NoArgs}
	flags, defaults := command.Flags(), config.Default()
	file := flags.String("config", "", "read settings from this YAML `file`")
	given := map[string]*string{
		"listen": flags.String("listen", defaults.Listen, "the loopback `address` to listen on"),
		"data":   flags.String("data", defaults.Data, "the `folder` for SQLite, and by default for tables' files"),
		"store":  flags.String("store", "", "keep the catalog and jobs in MySQL, at the `URL` mysql://user:password@host:port/db"),
	}
	files := flags.StringArray("files", nil, "a `folder` that filesystem tables may use; may be repeated (default DATA/files)")
	command.RunE = func(*cobra.Command, []string) error {
		overrides := map[string]any{}
		for key, value := range given {
			if flags.Changed(key) {
				overrides[key] = *value
			}
		}
		if flags.Changed("files") {
			overrides["files"] = *files
		}
		cfg, err := config.Load(*file, overrides)
		if err != nil {
			return usageError{err}
		}
		return serve(command, cfg)
	}
	return command
}

func serve(command *cobra.Command, cfg config.Config) error {
	options := &slog.HandlerOptions{Level: cfg.Log.Level}
	log := slog.New(slog.NewTextHandler(command.ErrOrStderr(), options))
	if cfg.Log.Format == "json" {
		log = slog.New(slog.NewJSONHandler(command.ErrOrStderr(), options))
	}
	listener, err := new(net.ListenConfig).Listen(command.Context(), "tcp", cfg.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	cfg.Advertise = cmp.Or(strings.TrimSuffix(cfg.Advertise, "/"), "http://"+listener.Addr().String())
	gateway, err := sqlgateway.Open(command.Context(), cfg, log)
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	defer gateway.Close()
	log.Info("ready", "address", listener.Addr().String(), "files", cfg.Files)
	command.Printf("Sluice is at http://%s\n", listener.Addr())
	return server.New(gateway, cfg, log).Serve(command.Context(), listener)
}

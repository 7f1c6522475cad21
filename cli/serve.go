package cli

import (
	"cmp"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"sluice/control/config"
	"sluice/server"
	"sluice/sqlgateway"
)

func serveCommand() *cobra.Command {
	command := &cobra.Command{Use: "serve", Short: "Start the service and its console", Args: cobra.NoArgs}
	flags := command.Flags()
	defaults := config.Default()
	flags.String("config", "", "read settings from this YAML `file`")
	flags.String("listen", defaults.Listen, "the `address` to listen on; off loopback, every request needs a login")
	flags.String("data", defaults.Data, "the `folder` for SQLite, and by default for tables' files")
	flags.String("store", "", "keep the catalog and jobs in MySQL, at the `URL` mysql://user:password@host:port/db")
	flags.StringArray("files", nil, "a `folder` that filesystem tables may use; may be repeated (default DATA/files)")
	command.RunE = func(*cobra.Command, []string) error {
		cfg, err := loadConfig(command)
		if err != nil {
			return err
		}
		return serve(command, cfg)
	}
	return command
}

// loadConfig reads the file that --config names, and lays over it the flags that are named after settings.
func loadConfig(command *cobra.Command) (config.Config, error) {
	flags := command.Flags()
	overrides := map[string]any{}
	for _, key := range []string{"listen", "data", "store"} {
		if flags.Changed(key) {
			overrides[key] = flags.Lookup(key).Value.String()
		}
	}
	if flags.Changed("files") {
		overrides["files"] = flags.Lookup("files").Value.(interface{ GetSlice() []string }).GetSlice()
	}
	cfg, err := config.Load(flags.Lookup("config").Value.String(), overrides)
	if err != nil {
		return cfg, usageError{err}
	}
	return cfg, nil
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
	defer func() { _ = listener.Close() }() // Serving closes it too.
	secured, err := server.Secure(listener, cfg.TLS)
	if err != nil {
		return usageError{err}
	}
	address := addressOf(listener, cfg)
	cfg.Advertise = cmp.Or(strings.TrimSuffix(cfg.Advertise, "/"), address)
	gateway, err := sqlgateway.Open(command.Context(), cfg, log)
	if err != nil {
		return err
	}
	defer gateway.Close()
	service, err := server.New(gateway, cfg, log)
	if err == nil {
		err = gateway.Accounts.Bootstrap(command.Context(), cfg.Data, log)
	}
	if err != nil {
		return err
	}
	if !cfg.OnLoopback() && cfg.TLS.Cert == "" {
		log.Warn("passwords and tokens travel in the clear; set tls.cert and tls.key, unless a proxy ends TLS")
	}
	log.Info("ready", "address", listener.Addr().String(), "files", cfg.Files, "login", cfg.NeedsLogin())
	command.Printf("Sluice is at %s\n", address)
	return service.Serve(command.Context(), secured)
}

// addressOf gives the machine's name where the listener has all of its addresses.
func addressOf(listener net.Listener, cfg config.Config) string {
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	if name, err := os.Hostname(); err == nil && net.ParseIP(host).IsUnspecified() {
		host = name
	}
	if cfg.TLS.Cert != "" {
		return "https://" + net.JoinHostPort(host, port)
	}
	return "http://" + net.JoinHostPort(host, port)
}

package cli

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"sluice/control/config"
	"sluice/control/store"
)

// storeCommand makes a command with one argument that works on a store itself, which it finds as serve does.
func storeCommand(
	use, short, did string,
	run func(command *cobra.Command, at store.Place, argument string) (store.Copied, error),
) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Args: cobra.ExactArgs(1)}
	flags := command.Flags()
	flags.String("config", "", "read settings from this YAML `file`")
	flags.String("data", config.Default().Data, "the `folder` of SQLite")
	flags.String("store", "", "the store in MySQL, at the `URL` mysql://user:password@host:port/db")
	command.RunE = func(_ *cobra.Command, args []string) error {
		cfg, err := loadConfig(command)
		if err != nil {
			return err
		}
		copied, err := run(command, store.Place{DSN: cfg.Store, Dir: cfg.Data}, args[0])
		if err == nil {
			command.PrintErrf("%s %d rows in %d tables, of schema %d.\n", did, copied.Rows, copied.Tables, copied.Schema)
			command.PrintErrln("That is the store alone: the state folder, tables' files and the key of secrets are not part of it.")
		}
		return err
	}
	return command
}

func backupCommand() *cobra.Command {
	return storeCommand("backup FILE", "Write the whole store to a file, or with - to standard output; servers may be running", "Saved",
		func(command *cobra.Command, at store.Place, file string) (copied store.Copied, err error) {
			if file == "-" {
				return at.Backup(command.Context(), command.OutOrStdout())
			}
			if err := checkReplaceable(file); err != nil {
				return copied, err
			}
			err = replaceFile(file, func(out io.Writer) error {
				copied, err = at.Backup(command.Context(), out)
				return err
			})
			return copied, err
		})
}

// checkReplaceable keeps a slip from putting a backup in place of the store itself, or of its keys.
func checkReplaceable(path string) error {
	switch old, err := os.Stat(path); {
	case err != nil:
		return nil //nolint:nilerr // Writing says what is wrong.
	case !old.Mode().IsRegular():
		return usagef("%s is not a regular file; use - to write to standard output", path)
	case old.Size() == 0:
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	if !store.IsBackup(file) {
		return usagef("%s is not a backup, so it is not replaced; name another file", path)
	}
	return nil
}

// replaceFile writes a private file, and leaves an older one as it is unless all goes well.
func replaceFile(path string, write func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	err = cmp.Or(write(file), file.Sync(), file.Close())
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}

func restoreCommand() *cobra.Command {
	return storeCommand("restore FILE", "Fill an empty store from a backup, or with - from standard input", "Restored",
		func(command *cobra.Command, at store.Place, file string) (store.Copied, error) {
			if file == "-" {
				return at.Restore(command.Context(), command.InOrStdin())
			}
			in, err := os.Open(file)
			if err != nil {
				return store.Copied{}, usageError{err}
			}
			defer func() { _ = in.Close() }()
			return at.Restore(command.Context(), in)
		})
}

func moveStoreCommand() *cobra.Command {
	return storeCommand("move-store URL", "Copy a store that no server is using into the empty MySQL database at URL", "Copied",
		func(command *cobra.Command, at store.Place, target string) (store.Copied, error) {
			if target == "" {
				return store.Copied{}, usagef("URL must look like mysql://user:password@host:port/db")
			}
			return at.MoveTo(command.Context(), store.Place{DSN: target})
		})
}

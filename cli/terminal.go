package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"sluice/internal/base/charset"

	"golang.org/x/term"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// readUnseen asks for a line without echoing it. Standard input must be a terminal.
func (in *invocation) readUnseen(prompt string) ([]byte, error) {
	in.PrintErr(prompt, ": ")
	defer in.PrintErrln()
	return term.ReadPassword(int(in.InOrStdin().(*os.File).Fd()))
}

// readPassword asks at a terminal, and otherwise takes the next line of standard input.
func (in *invocation) readPassword(prompt string) (string, error) {
	if isTerminal(in.InOrStdin()) {
		password, err := in.readUnseen(prompt)
		return string(password), err
	}
	lines := bufio.NewReader(charset.NewReader(in.InOrStdin()))
	in.SetIn(lines) // What it has read ahead is the next password.
	line, err := lines.ReadString('\n')
	line = strings.TrimRight(line, "\r\n")
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return "", fmt.Errorf("the password cannot be read: %w", err)
	case line == "":
		return "", usagef("give the password as a line of standard input")
	}
	return line, nil
}

// maxSecretInput is more than a server takes, so that it is the server that names the limit.
const maxSecretInput = 1 << 20

// readSecret takes a value from standard input, since arguments show in process lists and shell histories.
func readSecret(in *invocation) (string, error) {
	var text []byte
	var err error
	if isTerminal(in.InOrStdin()) {
		text, err = in.readUnseen("Value")
	} else {
		text, err = io.ReadAll(io.LimitReader(in.InOrStdin(), maxSecretInput))
	}
	if err != nil {
		return "", err
	}
	value, err := charset.Decode(text)
	value = strings.TrimSuffix(strings.TrimSuffix(value, "\n"), "\r")
	if err != nil || value == "" {
		return "", usagef("give the value on standard input, as UTF-8 text")
	}
	return value, nil
}

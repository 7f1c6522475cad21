package cli

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"sluice/internal/base/charset"
	"sluice/sqlgateway/debugging"
)

const inputUsage = "`table=INPUT`, where INPUT is a .csv, .tsv, .json or .jsonl file, generate:N, sample:ID, twin, twin:live or live; " +
	"may be repeated"

func readInputs(pairs []string) (map[string]debugging.Input, error) {
	inputs := map[string]debugging.Input{}
	for _, pair := range pairs {
		table, choice, found := strings.Cut(pair, "=")
		if _, twice := inputs[table]; twice || !found {
			return nil, usagef("--input must be table=INPUT, once for each table")
		}
		input, err := readInput(choice)
		if err != nil {
			return nil, usagef("--input %s: %w", table, err)
		}
		inputs[table] = input
	}
	return inputs, nil
}

func readInput(choice string) (input debugging.Input, err error) {
	kind, argument, _ := strings.Cut(choice, ":")
	switch extension := strings.ToLower(filepath.Ext(choice)); {
	case choice == "live" || choice == "twin" || choice == "twin:live":
		input.Twin = kind == "twin"
		input.Live = strings.HasSuffix(choice, "live")
	case kind == "sample":
		input.Sample = argument
	case kind == "generate":
		input.Generate, err = strconv.Atoi(cmp.Or(argument, "100"))
		if err != nil || input.Generate < 1 {
			err = errors.New("generate:N needs a number of rows")
		}
	case extension == ".csv" || extension == ".tsv" || extension == ".txt":
		input.CSV = new("")
		*input.CSV, err = readText(choice)
	case extension == ".json" || extension == ".jsonl" || extension == ".ndjson":
		input.Rows, err = readRows(choice)
	default:
		err = errors.New("it must be a .csv, .tsv, .json or .jsonl file, generate:N, sample:ID, twin, twin:live or live")
	}
	return input, err
}

func readText(path string) (string, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, err := charset.Decode(content)
	if err != nil {
		return "", fmt.Errorf("%s is not in UTF-8 at line %d; save it as UTF-8", path, 1+strings.Count(text, "\n"))
	}
	return text, nil
}

// readRows takes an array of objects, or objects one after another.
func readRows(path string) ([]json.RawMessage, error) {
	text, err := readText(path)
	rows := []json.RawMessage{}
	decoder := json.NewDecoder(strings.NewReader(text))
	for err == nil {
		var value json.RawMessage
		var more []json.RawMessage
		err = decoder.Decode(&value)
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			at := len(text)
			if wrong, placed := errors.AsType[*json.SyntaxError](err); placed {
				at = int(wrong.Offset)
			}
			before := strings.TrimRight(text[:min(at, len(text))], "\r\n")
			return nil, fmt.Errorf("%s, line %d: %w", path, 1+strings.Count(before, "\n"), err)
		}
		if value[0] != '[' || json.Unmarshal(value, &more) != nil {
			more = []json.RawMessage{value}
		}
		rows = append(rows, more...)
	}
	return nil, err
}

// Package jar reads Java archives without a JVM: which functions they hold,
// with what signatures, and which connectors, formats and drivers they add.
package jar

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// The limits on what is unpacked, which an archive's own size does not bound.
const (
	maxEntries   = 200_000
	maxEntrySize = 16 << 20
	maxTotalSize = 1 << 30
)

// Info is what a jar offers to SQL.
type Info struct {
	Functions []Function `json:"functions,omitempty"`
	// Factories are the names that 'connector', 'format' and a catalog's
	// 'type' can take.
	Factories []string `json:"factories,omitempty"`
	// UnnamedFactories is set when the jar has a factory whose name is
	// computed, so that any name may be one of its own.
	UnnamedFactories bool `json:"unnamedFactories,omitempty"`
	// Drivers and Dialects are the classes that give JDBC a database.
	Drivers  []string `json:"drivers,omitempty"`
	Dialects []string `json:"dialects,omitempty"`
}

// Function is a class that CREATE FUNCTION can name.
type Function struct {
	Class string `json:"class"`
	Kind  Kind   `json:"kind"`
	// Signatures is empty when they cannot all be inferred from the class
	// file, and calls are then unverified.
	Signatures []Signature `json:"signatures,omitempty"`
	// Digest differs between two versions of the class.
	Digest string `json:"digest"`
}

// Kind says how a function is called.
type Kind string

// The kinds of function.
const (
	Scalar         Kind = "scalar"
	Table          Kind = "table"
	Aggregate      Kind = "aggregate"
	TableAggregate Kind = "table_aggregate"
	// Unknown is a class with an ancestor in another jar, which may or may
	// not be a function.
	Unknown Kind = "unknown"
)

// AnyType is the type of an argument that takes every value.
const AnyType = "ANY"

// Signature is one way to call a function. Types are SQL text.
type Signature struct {
	Args []string `json:"args"`
	// VarArgs lets the last argument occur any number of times, or not at all.
	VarArgs bool `json:"varArgs,omitempty"`
	// Result is, for a table function, the type of one row or its only column.
	Result string `json:"result"`
}

// Function looks a class up by its name in Java, such as "demo.Outer$Mask".
func (i *Info) Function(class string) (Function, bool) {
	at := slices.IndexFunc(i.Functions, func(f Function) bool { return f.Class == class })
	if at < 0 {
		return Function{}, false
	}
	return i.Functions[at], true
}

// Read inspects a jar.
func Read(content []byte) (*Info, error) {
	a, err := unpack(content)
	if err != nil {
		return nil, err
	}
	info := &Info{
		Drivers: a.services["java.sql.Driver"],
		Dialects: slices.Concat(
			a.services["org.apache.flink.connector.jdbc.core.database.JdbcFactory"],
			a.services["org.apache.flink.connector.jdbc.dialect.JdbcDialectFactory"]),
	}
	for _, name := range slices.Sorted(maps.Keys(a.classes)) {
		if f, ok := a.function(a.classes[name]); ok {
			info.Functions = append(info.Functions, f)
		}
	}
	for _, class := range a.services["org.apache.flink.table.factories.Factory"] {
		if name, ok := a.factoryName(class); ok {
			info.Factories = append(info.Factories, name)
		} else {
			info.UnnamedFactories = true
		}
	}
	slices.Sort(info.Factories)
	info.Factories = slices.Compact(info.Factories)
	return info, nil
}

// archive holds a jar's classes by their internal names, such as "demo/Mask",
// and the providers that it lists for each service.
type archive struct {
	classes  map[string]*class
	services map[string][]string
}

func unpack(content []byte) (*archive, error) {
	files, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, fmt.Errorf("this is not a jar file: %w", err)
	}
	if len(files.File) > maxEntries {
		return nil, fmt.Errorf("the jar has more than %d entries", maxEntries)
	}
	a := &archive{classes: map[string]*class{}, services: map[string][]string{}}
	var total uint64
	for _, file := range files.File {
		service, isService := strings.CutPrefix(file.Name, "META-INF/services/")
		isClass := strings.HasSuffix(file.Name, ".class") && !strings.HasPrefix(file.Name, "META-INF/")
		if !isService && !isClass {
			continue
		}
		// The reader fails on an entry that is longer than it declares.
		total += file.UncompressedSize64
		if file.UncompressedSize64 > maxEntrySize || total > maxTotalSize {
			return nil, fmt.Errorf("%s: the jar unpacks to more than %d MiB in one entry or %d MiB in all",
				file.Name, maxEntrySize>>20, maxTotalSize>>20)
		}
		data, err := readEntry(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
		if isService {
			a.services[service] = providers(data)
			continue
		}
		c, err := parseClass(data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
		if c.name+".class" == file.Name { // Java finds a class nowhere else.
			a.classes[c.name] = c
		}
	}
	return a, nil
}

func readEntry(file *zip.File) ([]byte, error) {
	r, err := file.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	return io.ReadAll(r)
}

func providers(list []byte) (names []string) {
	for line := range strings.Lines(string(list)) {
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimSpace(line)
		if line != "" {
			names = append(names, line)
		}
	}
	return names
}

// lineage returns c and its ancestors in this jar, nearest first.
func (a *archive) lineage(c *class) (chain []*class) {
	const deepest = 64 // It also ends a cycle.
	for ; c != nil && len(chain) < deepest; c = a.classes[c.super] {
		chain = append(chain, c)
	}
	return chain
}

func (a *archive) factoryName(javaName string) (string, bool) {
	for _, c := range a.lineage(a.classes[strings.ReplaceAll(javaName, ".", "/")]) {
		for _, m := range c.methods {
			if m.name == "factoryIdentifier" {
				return m.constant, m.constant != ""
			}
		}
	}
	return "", false
}

package flink

import (
	"archive/zip"
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"io/fs"
	"strings"

	"sluice/executor"
	"sluice/internal/sql/plan"
)

//go:embed runner/jar
var runner embed.FS

// order tells the runner what to do.
type order struct {
	// Action is "run"; or "plan", which answers with the operators; or "probe", with the class path.
	Action string `json:"action"`
	// Steps are Flink jobs. The runner waits for each but the last.
	Steps   []orderStep       `json:"steps,omitempty"`
	Restore *executor.Restore `json:"restore,omitempty"`
	// Debug is where a debug run posts its rows, with its token after a #.
	Debug string `json:"debug,omitempty"`
}

type orderStep struct {
	// Settings override the cluster's; an empty value unsets its key.
	Settings   map[string]string `json:"settings"`
	Statements []orderStatement  `json:"statements"`
}

type orderStatement struct {
	// Number is its place in the script's statements, by which a refusal names it.
	Number int `json:"number"`
	plan.Statement
}

// stepOf selects the statements of one step. A job that is only planned, or that has run before, leaves
// out those that change something outside.
func stepOf(script *plan.Script, step int, values map[string]string, changes bool) orderStep {
	selected := orderStep{Settings: values}
	for number, st := range script.Statements {
		if st.Kind == plan.Define && st.Step <= step || st.Step == step && (changes || st.Kind != plan.Change) {
			selected.Statements = append(selected.Statements, orderStatement{number, st})
		}
	}
	return selected
}

// Bundle gives a jar that runs all of a run's steps, for people who launch it themselves.
func Bundle(ctx context.Context, run *executor.Run, t Target) ([]byte, error) {
	o := order{Action: "run", Restore: run.Restore}
	for step := range run.Script.Steps {
		o.Steps = append(o.Steps, stepOf(run.Script, step, jobSettings(run, step), true))
	}
	return t.pack(ctx, o, run.Script)
}

func (t Target) pack(ctx context.Context, o order, script *plan.Script) ([]byte, error) {
	if script != nil {
		revealed, err := t.Reveal(ctx, script)
		if err != nil {
			return nil, err
		}
		for _, step := range o.Steps {
			for i, st := range step.Statements {
				step.Statements[i].Statement = revealed.Statements[st.Number]
			}
		}
	}
	var bundle bytes.Buffer
	w := zip.NewWriter(&bundle)
	add := func(name string, method uint16, content []byte, err error) error {
		if err != nil {
			return err
		}
		entry, err := w.CreateHeader(&zip.FileHeader{Name: name, Method: method})
		if err == nil {
			_, err = entry.Write(content)
		}
		return err
	}
	err := fs.WalkDir(runner, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := runner.ReadFile(path)
		return add(strings.TrimPrefix(path, "runner/jar/"), zip.Deflate, content, err)
	})
	if err != nil {
		return nil, err
	}
	content, err := json.Marshal(o)
	err = add("sluice-order.json", zip.Deflate, content, err)
	for i := 0; script != nil && i < len(script.Jars) && err == nil; i++ {
		content, err = t.ReadJar(ctx, script.Jars[i].Digest)
		err = add("lib/"+script.Jars[i].Digest+".jar", zip.Store, content, err)
	}
	if err == nil {
		err = w.Close()
	}
	return bundle.Bytes(), err
}

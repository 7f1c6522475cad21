package flink

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"maps"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"

	"sluice/executor"
	"sluice/internal/base/jar"
	"sluice/internal/sql/plan"
	"sluice/internal/sql/settings"
)

// Submit implements executor.Executor.
func (c *Cluster) Submit(ctx context.Context, run *executor.Run) error {
	values, _, err := c.Settings(ctx, run)
	if err != nil {
		return err
	}
	o := order{Action: "run", Restore: run.Restore, Steps: []orderStep{stepOf(run.Script, run.Step, values, run.Restore == nil)}}
	if c.Kind != Session {
		return c.launch(ctx, run, o, values)
	}
	return c.submit(ctx, run, o)
}

// Debug starts a run that posts its rows to an address, takes no checkpoint and does not restart.
func (c *Cluster) Debug(ctx context.Context, run *executor.Run, address, token string) error {
	values := settings.Values(modern(c.Config))
	maps.Copy(values, jobSettings(run, run.Step))
	maps.DeleteFunc(values, func(key, _ string) bool {
		return key == settings.RecoveryPath.Name || strings.HasPrefix(key, "restart-strategy")
	})
	values[settings.CheckpointInterval.Name], values[settings.RestartStrategy.Name], values[settings.JobName.Name] = "", "none", run.Name
	return c.submit(ctx, run, order{
		Action: "run",
		Debug:  address + "#" + token,
		Steps:  []orderStep{stepOf(run.Script, run.Step, values, false)},
	})
}

func (c *Cluster) submit(ctx context.Context, run *executor.Run, o order) error {
	err := c.execute(ctx, run.ID, o, run.Script)
	refused, answered := errors.AsType[*restError](err)
	if !answered || refused.status == http.StatusServiceUnavailable {
		return err
	}
	if strings.Contains(refused.text, "DuplicateJobSubmissionException") {
		return nil
	}
	if _, err := readJob(ctx, c.rest, run); !errors.Is(err, executor.ErrNotFound) { // Its status tells the rest.
		return err
	}
	return explain(refused.text, run.Script)
}

// execute uploads a bundle, runs it as the job with this id, and deletes it, since it holds secrets.
func (c *Cluster) execute(ctx context.Context, id string, o order, script *plan.Script) error {
	bundle, err := c.pack(ctx, o, script)
	if err == nil {
		err = c.rest.get(ctx, "/overview", nil) // An upload is known only at its own address, so one is chosen now.
	}
	if err != nil {
		return err
	}
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	part, _ := form.CreateFormFile("jarfile", bundleName(id)) // Writing to memory cannot fail.
	_, _ = part.Write(bundle)
	_ = form.Close()
	base := c.rest.base()
	var uploaded struct{ Filename string }
	if err := exchange(ctx, http.MethodPost, base+"/jars/upload", upload{form.FormDataContentType(), body.Bytes()},
		&uploaded); hasStatus(err, http.StatusNotFound) {
		return &executor.Refusal{Message: "the cluster takes no jars; it needs web.submit.enable, and must not be an application's own"}
	} else if err != nil {
		return err
	}
	address := base + "/jars/" + url.PathEscape(uploaded.Filename[strings.LastIndexAny(uploaded.Filename, `/\`)+1:])
	err = exchange(ctx, http.MethodPost, address+"/run", map[string]string{"jobId": id}, nil)
	if _, answered := errors.AsType[*restError](err); err == nil || answered { // Otherwise it may be in use, and Release sees to it.
		_ = c.rest.call(ctx, http.MethodDelete, strings.TrimPrefix(address, base), nil, nil)
	}
	return err
}

func bundleName(id string) string { return "sluice-" + id + ".jar" }

// deleteBundles removes what an interrupted submission has left.
func (c *Cluster) deleteBundles(ctx context.Context, id string) error {
	var uploads struct{ Files []struct{ ID, Name string } }
	err := c.rest.get(ctx, "/jars", &uploads)
	for _, f := range uploads.Files {
		if f.Name == bundleName(id) {
			err = errors.Join(err, c.rest.call(ctx, http.MethodDelete, "/jars/"+url.PathEscape(f.ID), nil, nil))
		}
	}
	return err
}

// ask has the runner answer an order that starts no job.
func (c *Cluster) ask(ctx context.Context, o order, script *plan.Script) (*answer, error) {
	id := make([]byte, 16)
	_, _ = rand.Read(id) // It never fails.
	err := c.execute(ctx, hex.EncodeToString(id), o, script)
	refused, answered := errors.AsType[*restError](err)
	if !answered || refused.status == http.StatusServiceUnavailable {
		return nil, cmp.Or(err, errors.New("the runner gave no answer"))
	}
	if a := answerIn(refused.text); a != nil && a.Refusal == nil {
		return a, nil
	}
	return nil, explain(refused.text, script)
}

// Plan has a session cluster plan all steps of a run, and run none. It gives their operators.
func (c *Cluster) Plan(ctx context.Context, run *executor.Run) ([]Operator, error) {
	o := order{Action: "plan"}
	step := *run
	for step.Step = range run.Script.Steps {
		values, _, err := c.Settings(ctx, &step)
		if err != nil {
			return nil, err
		}
		o.Steps = append(o.Steps, stepOf(run.Script, step.Step, values, false))
	}
	a, err := c.ask(ctx, o, run.Script)
	if err != nil {
		return nil, err
	}
	return a.Operators, nil
}

// ClassPath gives the connectors, formats and drivers that the cluster has of its own.
func (c *Cluster) ClassPath(ctx context.Context) (*jar.Info, error) {
	if c.Kind != Session {
		return installedJars(c.Home)
	}
	a, err := c.ask(ctx, order{Action: "probe"}, nil)
	if err != nil {
		return nil, err
	}
	return cmp.Or(a.ClassPath, &jar.Info{}), nil
}

package connector

import (
	"strings"
	"testing"

	"sluice/internal/connector/spec"
	"sluice/internal/sql/plan"
)

func TestRegistrationRefusesAnIncompleteConnector(t *testing.T) {
	for want, spoil := range map[string]func(*Connector){
		"must declare its DebugInput": func(c *Connector) { c.Spec.DebugInput = 0 },
		"if it is only a sink":        func(c *Connector) { c.Spec.DebugInput = spec.DebugNotRead },
		"must be Sampled":             func(c *Connector) { c.Spec.DebugInput = spec.DebugFirstRows },
		"needs a Place":               func(c *Connector) { c.Spec.Sampled = true },
		"but implements [source]":     func(c *Connector) { c.Spec.Roles |= spec.Sink },
		"both Spec.Twin and Twins":    func(c *Connector) { c.Twins = &Twins{} },
	} {
		c := Connector{
			Spec:      &spec.Connector{Name: "toy", Doc: "A toy.", Roles: spec.Scan, DebugInput: spec.DebugLive},
			NewSource: func(*plan.Scan, Env) (Source, error) { return nil, nil },
		}
		spoil(&c)
		if err := register(c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, and should say %q", err, want)
		}
		if spec.Named("toy") != nil {
			t.Fatalf("a connector that was refused with %q is registered", want)
		}
	}
}

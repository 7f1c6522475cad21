package jar

import (
	"slices"
	"strings"
)

const (
	functionPackage   = "org/apache/flink/table/functions/"
	annotationPackage = "Lorg/apache/flink/table/annotation/"
)

var kindOfBase = map[string]Kind{
	"ScalarFunction":         Scalar,
	"AsyncScalarFunction":    Scalar,
	"TableFunction":          Table,
	"AsyncTableFunction":     Table,
	"AggregateFunction":      Aggregate,
	"TableAggregateFunction": TableAggregate,
}

// function describes c if Flink might take it for a function.
func (a *archive) function(c *class) (Function, bool) {
	instantiable := slices.ContainsFunc(c.methods, func(m method) bool { return m.name == "<init>" && m.signature == "()V" })
	if c.access&accPublic == 0 || c.access&accAbstract != 0 || !instantiable {
		return Function{}, false
	}
	lineage := a.lineage(c)
	root := lineage[len(lineage)-1].super
	// Most classes of a connector extend one of Java's or Apache's that is no function.
	if strings.HasPrefix(root, "java/") || strings.HasPrefix(root, "org/apache/") && !strings.HasPrefix(root, "org/apache/flink/table/") {
		return Function{}, false
	}
	f := Function{Class: strings.ReplaceAll(c.name, "/", "."), Kind: Unknown, Digest: c.digest}
	base, fromFlink := strings.CutPrefix(root, functionPackage)
	if kind, known := kindOfBase[base]; fromFlink && known {
		f.Kind = kind
		if !strings.HasPrefix(base, "Async") {
			f.Signatures = inferSignatures(kind, lineage)
		}
	}
	return f, true
}

// inferSignatures follows Flink's reflective extraction as far as that is
// certain. A wrong guess would refuse a valid call, so in doubt it returns nil.
func inferSignatures(kind Kind, lineage []*class) (signatures []Signature) {
	entry := "eval"
	if kind == Aggregate || kind == TableAggregate {
		entry = "accumulate"
	}
	var methods []method
	var classHints []annotation
	for _, c := range lineage {
		classHints = append(classHints, c.annotations...)
		for _, m := range c.methods {
			switch {
			case slices.Contains([]string{"getTypeInference", "getResultType", "getParameterTypes"}, m.name):
				return nil
			case m.name == entry && !slices.ContainsFunc(methods, func(o method) bool { return o.signature == m.signature }):
				methods = append(methods, m)
			}
		}
	}
	// The first type argument of Flink's base class is the result of all but a scalar function.
	var declared javaType
	if base := (&typeReader{lineage[len(lineage)-1].signature}).read(0); len(base.args) > 0 {
		declared = base.args[0]
	}
	for _, m := range methods {
		found := methodSignatures(kind, m, classHints, declared)
		if len(found) == 0 || slices.ContainsFunc(found, Signature.incomplete) {
			return nil
		}
		signatures = append(signatures, found...)
	}
	return signatures
}

func (s Signature) incomplete() bool {
	return s.VarArgs && len(s.Args) == 0 || s.Result == "" || s.Result == AnyType || slices.Contains(s.Args, "")
}

func methodSignatures(kind Kind, m method, classHints []annotation, declared javaType) (signatures []Signature) {
	reflected, ok := reflectSignature(kind, m, classHints, declared)
	if !ok {
		return nil
	}
	// A hint without inputs only sets the result of the other signatures.
	var withInputs []annotation
	for _, hint := range functionHints(slices.Concat(classHints, m.annotations)) {
		if !hint.hasOnly("input", "output", "isVarArgs", "accumulator", "argumentNames") {
			return nil
		}
		if _, ok := hint.values["input"]; ok {
			withInputs = append(withInputs, hint)
		} else if output, ok := hint.values["output"].(annotation); ok {
			reflected.Result = hintedType(output, javaType{})
		}
	}
	if len(withInputs) == 0 {
		return []Signature{reflected}
	}
	for _, hint := range withInputs {
		s := Signature{Args: []string{}, VarArgs: hint.values["isVarArgs"] == true, Result: reflected.Result}
		for _, input := range hint.nested("input") {
			s.Args = append(s.Args, hintedType(input, javaType{}))
		}
		if output, ok := hint.values["output"].(annotation); ok {
			s.Result = hintedType(output, javaType{})
		}
		signatures = append(signatures, s)
	}
	return signatures
}

// reflectSignature derives a signature from the method's own types and their hints.
func reflectSignature(kind Kind, m method, classHints []annotation, declared javaType) (Signature, bool) {
	parameters, result, ok := methodTypes(m.signature)
	if !ok {
		return Signature{}, false
	}
	s := Signature{Args: []string{}, VarArgs: m.access&accVarArgs != 0}
	switch kind {
	case Scalar:
		s.Result = annotatedType(m.annotations, result)
	case Table:
		s.Result = annotatedType(slices.Concat(m.annotations, classHints), declared)
	default:
		s.Result = annotatedType(classHints, declared)
	}
	for i, parameter := range parameters {
		if i == 0 && m.name == "accumulate" {
			continue // The accumulator.
		}
		var hints []annotation
		if i < len(m.parameters) {
			hints = m.parameters[i]
		}
		if s.VarArgs && i == len(parameters)-1 && len(parameter.args) == 1 {
			parameter = parameter.args[0]
			if t := annotatedType(hints, javaType{}); t != "" && t != AnyType {
				return Signature{}, false // The hint describes the array.
			}
		}
		s.Args = append(s.Args, annotatedType(hints, parameter))
	}
	return s, true
}

func functionHints(annotations []annotation) (hints []annotation) {
	for _, a := range annotations {
		switch a.class {
		case annotationPackage + "FunctionHint;":
			hints = append(hints, a)
		case annotationPackage + "FunctionHints;":
			hints = append(hints, a.nested("value")...)
		}
	}
	return hints
}

func annotatedType(annotations []annotation, t javaType) string {
	for _, a := range annotations {
		switch a.class {
		case annotationPackage + "DataTypeHint;":
			return hintedType(a, t)
		case annotationPackage + "ArgumentHint;", annotationPackage + "StateHint;":
			return ""
		}
	}
	return t.sql()
}

// hintedType applies a DataTypeHint to t.
func hintedType(hint annotation, t javaType) string {
	text, _ := hint.values["value"].(string)
	switch {
	case hint.values["inputGroup"] == "ANY":
		return AnyType
	case !hint.hasOnly("value", "bridgedTo") || strings.HasPrefix(text, "RAW"):
		return ""
	case text != "":
		return text
	}
	return t.sql()
}

func (a annotation) hasOnly(names ...string) bool {
	for name := range a.values {
		if !slices.Contains(names, name) {
			return false
		}
	}
	return true
}

// nested returns the annotations in an array value.
func (a annotation) nested(name string) (list []annotation) {
	values, _ := a.values[name].([]any)
	for _, value := range values {
		if inner, ok := value.(annotation); ok {
			list = append(list, inner)
		}
	}
	return list
}

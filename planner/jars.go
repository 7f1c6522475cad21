package planner

import (
	"slices"
	"strings"

	"sluice/catalog"
	"sluice/internal/base/jar"
	"sluice/internal/base/suggest"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/syntax"
	"sluice/internal/sql/syntax/ast"
	"sluice/internal/sql/types"
	"sluice/planner/internal/bind"
)

func (s *session) library() jar.Library {
	if s.Library == nil {
		return nil
	}
	return s.Library()
}

func (s *session) addJar(n *ast.Jar) {
	f := s.findJar(n.Path.Value, n.Path.Span)
	s.addedJars = slices.DeleteFunc(s.addedJars, func(path string) bool {
		return path == n.Path.Value || f != nil && s.library().Find(path) == f
	})
	if n.Remove {
		s.result.Jars = slices.DeleteFunc(s.result.Jars, func(attached *jar.File) bool { return attached == f })
		return
	}
	s.addedJars = append(s.addedJars, n.Path.Value)
	if f != nil {
		s.attach(f, n.Path.Span)
	}
}

// findJar resolves a reference in the library. Any other is a path, which is Flink's to read.
func (s *session) findJar(reference string, at diag.Span) *jar.File {
	f := s.library().Find(reference)
	if f != nil {
		return f
	}
	d := diag.Warnf(diag.Unverified, at, "the jar is not in the library, so it is not inspected; Flink will judge it")
	var names []string
	for _, f := range s.library() {
		names = append(names, f.Name, f.String())
	}
	if near, ok := suggest.Closest(reference, names); ok {
		d = d.WithHint("did you mean '%s'?", near)
	}
	s.diags.Add(d)
	s.result.OutsideJars = true
	return nil
}

// attach puts a jar on the job's class path, where a class can have only one version.
func (s *session) attach(f *jar.File, at diag.Span) {
	if slices.Contains(s.result.Jars, f) {
		return
	}
	for _, other := range s.result.Jars {
		for _, mine := range f.Info.Functions {
			if theirs, both := other.Info.Function(mine.Class); both && theirs.Digest != mine.Digest && mine.Kind != jar.Unknown {
				s.diags.Add(diag.Errorf(diag.JarClash, at,
					"the jars %s and %s have different versions of the class %s", other, f, mine.Class).
					WithHint("a job can use one of them; different jobs can use different ones"))
				return
			}
		}
	}
	s.result.Jars = append(s.result.Jars, f)
}

// class finds the class of a function: in the jars that it names, or else in those of the job, or else in
// the one jar of the library that has it. Its kind is Unknown if it is left to Flink.
func (s *session) class(o *catalog.Object, at diag.Span) jar.Function {
	unknown := jar.Function{Kind: jar.Unknown}
	name := o.Function.Class
	if name == "" || o.Function.Language == "PYTHON" {
		s.unverified(at, "the class of function %q is not inspected", o.ID.Name)
		return unknown
	}
	var named jar.Library
	for _, reference := range o.Function.Jars {
		if f := s.findJar(reference, at); f != nil {
			named = append(named, f)
			s.attach(f, at)
		}
	}
	if len(named) < len(o.Function.Jars) {
		return unknown
	}
	having := func(jars jar.Library) jar.Library {
		return slices.DeleteFunc(slices.Clone(jars), func(f *jar.File) bool {
			_, has := f.Info.Function(name)
			return !has
		})
	}
	found := having(s.result.Jars)
	if len(found) == 0 && named == nil {
		found = having(s.library().Newest())
		if len(found) > 1 {
			s.diags.Add(diag.Errorf(diag.JarClash, at, "the jars %s and %s both have the class %s", found[0], found[1], name).
				WithHint("choose one with USING JAR '%s'", found[0].Name))
			return unknown
		}
	}
	switch {
	case len(found) > 0:
		s.attach(found[0], at)
		class, _ := found[0].Info.Function(name)
		return class
	case named != nil:
		s.diags.Add(unknownClass(name, named, at))
	default:
		s.unverified(at, "the class of function %q is in no jar of the library, so it is not inspected", o.ID.Name)
	}
	return unknown
}

func unknownClass(name string, jars jar.Library, at diag.Span) diag.Diagnostic {
	var names, classes []string
	for _, f := range jars {
		names = append(names, f.String())
		for _, function := range f.Info.Functions {
			classes = append(classes, function.Class)
		}
	}
	d := diag.Errorf(diag.UnknownClass, at, "there is no function class %s in %s", name, strings.Join(names, ", "))
	if near, ok := suggest.Closest(name, classes); ok {
		return d.WithHint("did you mean %s?", near)
	}
	return d.WithHint("the class must be public, and have a public constructor without arguments")
}

// function tells the binder what is known of a user's function.
func (s *session) function(o *catalog.Object, at diag.Span) *bind.Function {
	before := len(s.diags)
	class := s.class(o, at)
	if !s.failedSince(before) { // Each call has its own warning.
		s.diags = s.diags[:before]
	}
	s.flink.Send(o, at)
	f := &bind.Function{Name: o.ID.Name, System: o.ID.Catalog == "", Kind: class.Kind}
	for _, signature := range class.Signatures {
		parsed := bind.Signature{VarArgs: signature.VarArgs, Result: ParseType(signature.Result)}
		for _, arg := range signature.Args {
			parsed.Args = append(parsed.Args, ParseType(arg))
		}
		f.Signatures = append(f.Signatures, parsed)
	}
	return f
}

// ParseType gives Unknown, which every rule accepts, for what is not a type.
func ParseType(text string) types.Type {
	node, problems := syntax.ParseType(text)
	if problems.HasErrors() {
		return types.Unknown
	}
	if t := bind.Type(&problems, node); !problems.HasErrors() {
		return t
	}
	return types.Unknown
}

// registered reports whether a jar of the library may have a connector, a format or a catalog.
func (s *session) registered(factory string) bool {
	declares := func(f *jar.File) bool { return slices.Contains(f.Info.Factories, factory) }
	mayHave := func(f *jar.File) bool { return f.Info.UnnamedFactories }
	return slices.ContainsFunc(s.library(), declares) || slices.ContainsFunc(s.result.Jars, mayHave)
}

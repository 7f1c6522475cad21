package expr

import (
	"cmp"
	"errors"
	"unicode"

	"sluice/internal/data/vec"
	"sluice/internal/sql/diag"
	"sluice/internal/sql/fn"
)

// Program evaluates expressions over batches. It is for one goroutine.
type Program struct {
	roots   []node
	results []*vec.Vector
}

// input is what a node is evaluated over.
type input struct {
	cols []*vec.Vector
	n    int
}

// node gives a vector of in.n rows, which is valid until its next call. The rows in the bitmap skip
// are of no interest, and must not fail.
type node func(in input, skip []uint64) (*vec.Vector, error)

// Error is a failure to evaluate part of an expression.
type Error struct {
	Span     diag.Span
	Function string
	Err      error
}

func (e *Error) Error() string {
	if unicode.IsLetter(rune(e.Function[0])) {
		return e.Function + ": " + e.Err.Error()
	}
	return e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }

// Compile prepares expressions. Its error wraps an fn.UnsupportedError.
func Compile(env fn.Env, exprs ...*Expr) (*Program, error) {
	roots, err := compileAll(env, exprs)
	return &Program{roots: roots, results: make([]*vec.Vector, len(roots))}, err
}

// Eval gives a vector for each expression over n rows. They may be among cols, and are valid until the
// next call.
func (p *Program) Eval(cols []*vec.Vector, n int) ([]*vec.Vector, error) {
	for i, root := range p.roots {
		var err error
		p.results[i], err = root(input{cols: cols, n: n}, nil)
		if err != nil {
			return nil, err
		}
	}
	return p.results, nil
}

// Select appends to sel the rows for which the program's only expression is TRUE.
func (p *Program) Select(sel []int32, cols []*vec.Vector, n int) ([]int32, error) {
	v, err := p.roots[0](input{cols: cols, n: n}, nil)
	if err != nil {
		return nil, err
	}
	for i, holds := range v.Bools() {
		if holds && !v.IsNull(i) {
			sel = append(sel, int32(i))
		}
	}
	return sel, nil
}

func compileAll(env fn.Env, exprs []*Expr) ([]node, error) {
	nodes := make([]node, len(exprs))
	for i, e := range exprs {
		var err error
		nodes[i], err = compile(env, e)
		if err != nil {
			return nil, err
		}
	}
	return nodes, nil
}

func compile(env fn.Env, e *Expr) (node, error) {
	args, err := compileAll(env, e.Args)
	if err != nil {
		return nil, err
	}
	switch e.Op {
	case OpColumn:
		return func(in input, _ []uint64) (*vec.Vector, error) { return in.cols[e.Index], nil }, nil
	case OpSymbol:
		return func(input, []uint64) (*vec.Vector, error) { return nil, nil }, nil
	case OpConstant:
		return repeated(env, e), nil
	case OpField:
		return func(in input, skip []uint64) (*vec.Vector, error) {
			row, err := args[0](in, skip)
			if err != nil {
				return nil, err
			}
			row.Child(e.Index).OrNulls(row)
			return row.Child(e.Index), nil
		}, nil
	case OpCall:
		if lazy := lazyForms[e.Name]; lazy != nil {
			return lazy(e, args), nil
		}
		return compileCall(env, e, args)
	}
	return nil, e.failure(&fn.UnsupportedError{What: "a user-defined function"})
}

func (e *Expr) failure(err error) *Error {
	return &Error{Span: e.Span, Function: cmp.Or(e.Name, string(e.Op)), Err: err}
}

// repeated gives a constant for every row.
func repeated(env fn.Env, e *Expr) node {
	var one, out *vec.Vector
	return func(in input, _ []uint64) (*vec.Vector, error) {
		if out == nil {
			one = e.Vector()
			out = vec.New(e.Type)
		}
		if env.TooWide(one.Size()*in.n, in.n) {
			return nil, fn.ErrTooWide
		}
		if missing := in.n - out.Len(); missing > 0 {
			out.AppendRepeat(one, 0, missing)
		} else if missing < 0 {
			out.Truncate(in.n)
		}
		return out, nil
	}
}

func compileCall(env fn.Env, e *Expr, args []node) (node, error) {
	f := fn.Lookup(e.Name)
	if f == nil || f.Prepare == nil || e.Type.IsUnchecked() {
		return nil, e.failure(&fn.UnsupportedError{What: "this function"})
	}
	c := &fn.Call{Name: e.Name, Args: make([]fn.Arg, len(args)), Result: e.Type, Env: env}
	for i, a := range e.Args {
		c.Args[i] = a.arg()
	}
	kernel, err := f.Prepare(c)
	if err != nil {
		return nil, e.failure(err)
	}
	rows := &fn.Rows{Args: make([]*vec.Vector, len(args))}
	out := vec.New(e.Type)
	return func(in input, skip []uint64) (*vec.Vector, error) {
		rows.N = in.n
		rows.Skip = append(rows.Skip[:0], skip...)
		for i, arg := range args {
			v, err := arg(in, skip)
			if err != nil {
				return nil, err
			}
			rows.Args[i] = v
			if v != nil && !f.SeesNulls {
				rows.Skip = union(rows.Skip, v.Nulls())
			}
		}
		out.Reset()
		if err := kernel(rows, out); err != nil {
			return nil, e.failure(err)
		}
		for _, v := range rows.Args {
			if v != nil && !f.SeesNulls {
				out.OrNulls(v)
			}
		}
		return out, nil
	}, nil
}

func union(dst, src []uint64) []uint64 {
	for i, word := range src {
		if i < len(dst) {
			dst[i] |= word
		} else {
			dst = append(dst, word)
		}
	}
	return dst
}

// Unsupported says why the embedded engine cannot evaluate e, or gives nil.
func Unsupported(e *Expr) *Error {
	var found *Error
	_, err := compile(fn.Env{}, e)
	errors.As(err, &found)
	return found
}

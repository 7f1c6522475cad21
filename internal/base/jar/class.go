package jar

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
)

// This file follows chapter 4 of the Java Virtual Machine Specification.

const (
	accPublic    = 0x0001
	accStatic    = 0x0008
	accVarArgs   = 0x0080
	accAbstract  = 0x0400
	accSynthetic = 0x1000
)

// member is what classes and methods have in common.
type member struct {
	access int
	name   string
	// signature is the generic signature, or for a method without one, its descriptor.
	signature   string
	annotations []annotation
}

type class struct {
	member
	super   string
	methods []method
	digest  string
}

type method struct {
	member
	parameters [][]annotation
	// constant is the string that the method returns, if it does nothing else.
	constant string
}

// annotation has values of the types string (also an enum constant or a
// class), bool, annotation and []any. Numbers are nil.
type annotation struct {
	class  string
	values map[string]any
}

// constant is an entry of the constant pool: a text, or a number or index.
type constant struct {
	text   string
	number int
}

// classReader gives zeros after its first error, so callers check it once.
type classReader struct {
	data    []byte
	pool    []constant
	damaged bool
}

func parseClass(data []byte) (*class, error) {
	r := &classReader{data: data}
	if r.u4() != 0xCAFEBABE {
		return nil, errors.New("this is not a Java class file")
	}
	r.take(4) // The version.
	r.readPool()

	sum := sha256.Sum256(data)
	c := &class{digest: hex.EncodeToString(sum[:8])}
	c.access = r.u2()
	c.name = r.indirect(r.u2())
	c.super = r.indirect(r.u2())
	r.take(2 * r.u2()) // The interfaces.
	r.repeat(r.u2(), func() { r.readMember() })
	r.repeat(r.u2(), func() {
		if m := r.readMember(); m.access&accPublic != 0 && m.access&(accStatic|accSynthetic) == 0 {
			c.methods = append(c.methods, m)
		}
	})
	var own method
	r.readAttributes(&own)
	c.signature = own.signature
	c.annotations = own.annotations
	if r.damaged {
		return nil, errors.New("the class file is damaged")
	}
	return c, nil
}

func (r *classReader) take(n int) []byte {
	if r.damaged || n < 0 || n > len(r.data) {
		r.damaged = true
		return make([]byte, 4)
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

func (r *classReader) u1() int    { return int(r.take(1)[0]) }
func (r *classReader) u2() int    { return int(binary.BigEndian.Uint16(r.take(2))) }
func (r *classReader) u4() uint32 { return binary.BigEndian.Uint32(r.take(4)) }

func (r *classReader) repeat(n int, read func()) {
	for ; n > 0 && !r.damaged; n-- {
		read()
	}
}

func (r *classReader) constant(index int) constant {
	if index < 0 || index >= len(r.pool) {
		r.damaged = true
		return constant{}
	}
	return r.pool[index]
}

func (r *classReader) text() string { return r.constant(r.u2()).text }

// indirect returns the text of a Class or String constant.
func (r *classReader) indirect(index int) string { return r.constant(r.constant(index).number).text }

func (r *classReader) readPool() {
	r.pool = make([]constant, r.u2())
	for i := 1; i < len(r.pool) && !r.damaged; i++ {
		switch tag := r.u1(); tag {
		case 1: // Utf8.
			r.pool[i].text = string(r.take(r.u2()))
		case 7, 8, 16, 19, 20: // Class, String, MethodType, Module, Package.
			r.pool[i].number = r.u2()
		case 3: // Integer.
			r.pool[i].number = int(r.u4())
		case 4, 9, 10, 11, 12, 17, 18: // Float, references, NameAndType, dynamic ones.
			r.take(4)
		case 5, 6: // Long and Double fill two entries.
			r.take(8)
			i++
		case 15: // MethodHandle.
			r.take(3)
		default:
			r.damaged = true
		}
	}
}

func (r *classReader) readMember() (m method) {
	m.access = r.u2()
	m.name = r.text()
	m.signature = r.text()
	r.readAttributes(&m)
	return m
}

func (r *classReader) readAttributes(m *method) {
	r.repeat(r.u2(), func() {
		name := r.text()
		body := &classReader{data: r.take(int(r.u4())), pool: r.pool}
		switch name {
		case "Signature":
			m.signature = body.text()
		case "RuntimeVisibleAnnotations":
			m.annotations = body.readAnnotations()
		case "RuntimeVisibleParameterAnnotations":
			body.repeat(body.u1(), func() { m.parameters = append(m.parameters, body.readAnnotations()) })
		case "Code":
			body.take(4) // The sizes of the stack and the locals.
			m.constant = r.returnedString(body.take(int(body.u4())))
		}
		r.damaged = r.damaged || body.damaged
	})
}

func (r *classReader) returnedString(code []byte) string {
	const ldc, ldcWide, areturn = 0x12, 0x13, 0xb0
	switch {
	case len(code) == 3 && code[0] == ldc && code[2] == areturn:
		return r.indirect(int(code[1]))
	case len(code) == 4 && code[0] == ldcWide && code[3] == areturn:
		return r.indirect(int(binary.BigEndian.Uint16(code[1:])))
	}
	return ""
}

func (r *classReader) readAnnotations() (list []annotation) {
	r.repeat(r.u2(), func() { list = append(list, r.readAnnotation(0)) })
	return list
}

func (r *classReader) readAnnotation(depth int) annotation {
	a := annotation{class: r.text(), values: map[string]any{}}
	r.repeat(r.u2(), func() {
		name := r.text()
		a.values[name] = r.readValue(depth + 1)
	})
	return a
}

func (r *classReader) readValue(depth int) any {
	if depth > maxNesting {
		r.damaged = true
		return nil
	}
	switch r.u1() {
	case 's', 'c':
		return r.text()
	case 'e':
		r.u2() // The enum's type.
		return r.text()
	case 'Z':
		return r.constant(r.u2()).number != 0
	case '@':
		return r.readAnnotation(depth)
	case '[':
		var list []any
		r.repeat(r.u2(), func() { list = append(list, r.readValue(depth+1)) })
		return list
	default:
		r.u2()
		return nil
	}
}

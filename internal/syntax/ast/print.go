package ast

// SQL returns text that parses to n again.
func SQL(n Node) string { panic("the printer is not written yet") }

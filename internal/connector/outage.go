package connector

import (
	"errors"
	"net"
	"syscall"
)

// OutageKind says how an outside system is failing.
type OutageKind string

// The kinds of outage.
const (
	// Refused is a connection that could not be made, or was cut off.
	Refused OutageKind = "refused"
	// TimedOut is a call that passed its deadline, as calls to a frozen peer do.
	TimedOut OutageKind = "timed out"
	// ReadOnly is a system that takes no writes for now, as during a failover.
	ReadOnly OutageKind = "read-only"
	// NoLeader is a cluster that lacks a leader, a coordinator or enough replicas.
	NoLeader OutageKind = "no leader"
	// DiskFull is a disk with no room, here or in the outside system.
	DiskFull OutageKind = "disk full"
	// Busy is a system that asks to be tried again: it is starting, or has too many connections.
	Busy OutageKind = "busy"
)

// OwnDisk is the system that holds checkpoints, and the files of tables.
const OwnDisk = "the disk"

// Outage is a failure that passes without any change to the job or its data. Where a connector cannot repeat the call
// with Env.WaitOut, it returns one, and the job goes on from its last checkpoint. Any other error is a fault of the job.
type Outage struct {
	// System names what the job waits for, such as "MySQL at db:3306". It must hold no secret.
	System string
	Kind   OutageKind
	Cause  error
}

// Error gives the text of the cause, so that marking an error does not change what it says.
func (o *Outage) Error() string { return o.Cause.Error() }
func (o *Outage) Unwrap() error { return o.Cause }

// AsOutage finds the outage that has caused err, or gives nil. A Final failure is never one.
func AsOutage(err error) *Outage {
	if _, final := errors.AsType[Final](err); final {
		return nil
	}
	outage, _ := errors.AsType[*Outage](err)
	return outage
}

// MarkOutage makes err an Outage of system if the network or the disk has caused it, and leaves any other error, or nil,
// as it is. The error codes of a system's own protocol are for its connector to recognise.
func MarkOutage(system string, err error) error {
	if err == nil || AsOutage(err) != nil {
		return err
	}
	if kind := kindOf(err); kind != "" {
		return &Outage{System: system, Kind: kind, Cause: err}
	}
	return err
}

var kindsByErrno = map[syscall.Errno]OutageKind{
	syscall.ECONNREFUSED: Refused,
	syscall.ECONNRESET:   Refused,
	syscall.ECONNABORTED: Refused,
	syscall.EPIPE:        Refused,
	syscall.EHOSTDOWN:    Refused,
	syscall.EHOSTUNREACH: Refused,
	syscall.ENETDOWN:     Refused,
	syscall.ENETUNREACH:  Refused,
	syscall.ETIMEDOUT:    TimedOut,
	syscall.EROFS:        ReadOnly,
	syscall.ENOSPC:       DiskFull,
	syscall.EDQUOT:       DiskFull,
}

func kindOf(err error) OutageKind {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return kindsByErrno[errno]
	}
	// A container's name does not resolve while the container restarts.
	if _, ok := errors.AsType[*net.DNSError](err); ok {
		return Refused
	}
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		return TimedOut
	}
	return ""
}

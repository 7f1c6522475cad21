package connector_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"syscall"
	"testing"

	"sluice/internal/connector"
)

func TestMarkOutageTellsTheNetworkAndTheDiskFromOtherFaults(t *testing.T) {
	refused := &net.OpError{Op: "dial", Err: os.NewSyscallError("connect", syscall.ECONNREFUSED)}
	cases := []struct {
		err  error
		want connector.OutageKind
	}{
		{refused, connector.Refused},
		{&net.DNSError{Err: "no such host", Name: "db", IsNotFound: true}, connector.Refused},
		{&net.OpError{Op: "read", Err: os.ErrDeadlineExceeded}, connector.TimedOut},
		{fmt.Errorf("commit: %w", context.DeadlineExceeded), connector.TimedOut},
		{&fs.PathError{Op: "write", Path: "a", Err: syscall.ENOSPC}, connector.DiskFull},
		{&fs.PathError{Op: "open", Path: "a", Err: syscall.EROFS}, connector.ReadOnly},
		{&connector.Outage{System: "the system", Kind: connector.NoLeader, Cause: refused}, connector.NoLeader},
		{&fs.PathError{Op: "open", Path: "a", Err: syscall.ENOENT}, ""},
		{connector.Final{Cause: refused}, ""},
		{context.Canceled, ""},
		{errors.New("unknown column"), ""},
	}
	for _, c := range cases {
		marked := connector.MarkOutage("the system", c.err)
		var got connector.OutageKind
		if outage := connector.AsOutage(fmt.Errorf("wrapped: %w", marked)); outage != nil {
			got = outage.Kind
		}
		if got != c.want || marked.Error() != c.err.Error() || !errors.Is(marked, c.err) {
			t.Errorf("%q became %q of the kind %q, want the kind %q", c.err, marked, got, c.want)
		}
	}
	if err := connector.MarkOutage("the system", nil); err != nil {
		t.Errorf("no error became %v", err)
	}
}

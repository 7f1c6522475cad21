package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/gorilla/websocket"

	"sluice/executor/debug"
	"sluice/internal/base/fault"
)

// closeTimeout is how long a client has to answer the closing of its stream.
const closeTimeout = time.Second

type streamRequest struct {
	ID    string `json:"-" path:"id"`
	After int64  `query:"after" doc:"The seq of the last event received, to resume after a lost connection."`
}

// stream sends a session's events until the last, or until the client has gone.
func (c *call) stream(in streamRequest) error {
	session, err := c.server.gateway.Debugging.Session(c.caller, in.ID)
	if err == nil {
		err = session.CanResume(in.After)
	}
	if err != nil {
		return err
	}
	c.server.streams.Add(1)
	defer c.server.streams.Done()
	var refusal error
	upgrader := websocket.Upgrader{
		CheckOrigin: func(*http.Request) bool { return true }, // The guard has seen to it.
		Error: func(_ http.ResponseWriter, _ *http.Request, _ int, reason error) {
			refusal = fault.Invalid.New("this address is a WebSocket: %w", reason)
		},
	}
	c.Status(c.route.Status)
	conn, err := upgrader.Upgrade(c.Writer, c.Request, nil)
	if err != nil {
		return refusal
	}
	ctx, cancel := context.WithCancel(c.Request.Context())
	defer cancel()
	context.AfterFunc(ctx, func() { _ = conn.Close() }) // It frees a write that the client does not take.
	go func() {
		defer cancel()
		if leftForGood(conn) {
			session.Close()
		}
	}()
	// A client that takes nothing for as long as a session may last has gone, whatever its connection says.
	patience := c.server.config.Debug.Time
	err = session.Follow(ctx, in.After, func(event []byte) error {
		return cmp.Or(conn.SetWriteDeadline(time.Now().Add(patience)), conn.WriteMessage(websocket.TextMessage, event))
	})
	goodbye := websocket.FormatCloseMessage(websocket.CloseNormalClosure, "")
	if errors.Is(err, debug.ErrReplaced) {
		goodbye = websocket.FormatCloseMessage(websocket.ClosePolicyViolation, err.Error())
	}
	if conn.WriteControl(websocket.CloseMessage, goodbye, time.Now().Add(closeTimeout)) == nil {
		select {
		case <-ctx.Done():
		case <-time.After(closeTimeout):
		}
	}
	return nil
}

// leftForGood reads until the connection ends, and reports whether the client closed it on purpose.
func leftForGood(conn *websocket.Conn) bool {
	conn.SetReadLimit(1 << 10)
	for {
		if _, _, err := conn.NextReader(); err != nil {
			return websocket.IsCloseError(err, websocket.CloseNormalClosure)
		}
	}
}

// awaitStreams waits for the WebSockets, which net/http no longer tracks.
func (s *Server) awaitStreams(ctx context.Context) {
	ended := make(chan struct{})
	go func() {
		s.streams.Wait()
		close(ended)
	}()
	select {
	case <-ended:
	case <-ctx.Done():
	}
}

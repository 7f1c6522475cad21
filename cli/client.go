package cli

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"strings"

	"github.com/gorilla/websocket"
	"github.com/spf13/cobra"

	"sluice/control/config"
	"sluice/server"
	"sluice/sqlgateway/admin"
	"sluice/sqlgateway/api"
)

// client calls a server's API.
type client struct {
	base *url.URL
	// key is the Idempotency-Key of its requests, if they have one.
	key string
	// header goes with every request, and says who calls, and in which workspace.
	header    http.Header
	workspace string
	transport *http.Transport
	cookies   http.CookieJar
}

// serverFlags say how a server is reached. Each falls back on a variable of the environment.
type serverFlags struct{ token, workspace, ca string }

func (f *serverFlags) addTo(command *cobra.Command) {
	command.Flags().StringVar(&f.token, "token", "", "an API `token` for the server; SLUICE_TOKEN keeps it off the command line")
	command.Flags().StringVar(&f.workspace, "workspace", "",
		"the server's workspace, by its `name` (or SLUICE_WORKSPACE); by default the token's")
	command.Flags().StringVar(&f.ca, "ca", "",
		"trust the server's certificate if it is in this PEM `file`, or is signed by one there (or SLUICE_CA)")
}

func newClient(address string, flags serverFlags) (*client, error) {
	base, err := url.Parse(strings.TrimRight(address, "/"))
	if err != nil || !config.IsHTTP(base.String()) {
		return nil, usagef("--server must be an address such as http://127.0.0.1:8080")
	}
	c := &client{base: base, header: http.Header{}, workspace: cmp.Or(flags.workspace, os.Getenv("SLUICE_WORKSPACE"))}
	c.transport, err = server.Trusting(cmp.Or(flags.ca, os.Getenv("SLUICE_CA")))
	if err != nil {
		return nil, usagef("--ca: %v", err)
	}
	if token := strings.TrimSpace(cmp.Or(flags.token, os.Getenv("SLUICE_TOKEN"))); token != "" {
		c.header.Set("Authorization", "Bearer "+token)
	}
	if c.workspace != "" {
		c.header.Set(server.WorkspaceHeader, c.workspace)
	}
	return c, nil
}

// logIn makes the client's later requests those of a session, as a browser's are.
func (c *client) logIn(ctx context.Context, login admin.Login) error {
	c.header.Del("Authorization")
	c.header.Set("Origin", c.base.Scheme+"://"+c.base.Host)
	c.cookies, _ = cookiejar.New(nil) // It never fails.
	return c.call(ctx, http.MethodPost, "login", login, nil)
}

func (c *client) call(ctx context.Context, method, route string, in, out any) error {
	body, isFile := in.([]byte)
	if !isFile && in != nil {
		var err error
		body, err = json.Marshal(in)
		if err != nil {
			return err
		}
	}
	if !strings.HasPrefix(route, "/") {
		route = "/api/v1/" + route
	}
	request, err := http.NewRequestWithContext(ctx, method, c.base.String()+route, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header = c.header.Clone()
	request.Header.Set("Content-Type", map[bool]string{true: "application/java-archive", false: "application/json"}[isFile])
	if c.key != "" {
		request.Header.Set("Idempotency-Key", c.key)
	}
	request.Close = true
	response, err := (&http.Client{Transport: c.transport, Jar: c.cookies}).Do(request)
	if err != nil {
		return fmt.Errorf("the server does not answer: %w", err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode == http.StatusNoContent {
		return nil
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return json.NewDecoder(response.Body).Decode(out)
	}
	var problem struct {
		server.Problem
		server.GatewayErrors
	}
	if json.NewDecoder(response.Body).Decode(&problem) == nil && problem.Diagnostics != nil {
		return &api.Rejection{Diagnostics: problem.Diagnostics}
	}
	if response.StatusCode == http.StatusUnauthorized && c.cookies == nil && c.header.Get("Authorization") == "" {
		problem.Detail = `set SLUICE_TOKEN to an API token; "sluice token add NAME --login USER" makes one`
	} else if problem.Errors != nil {
		return errors.New(problem.Cause())
	}
	return fmt.Errorf("the server answered %s: %s", response.Status, cmp.Or(problem.Detail, "is it Sluice?"))
}

// follow gives receive the events of a session, up to the last.
func (c *client) follow(ctx context.Context, path string, receive func([]byte) error) error {
	address := c.base.JoinPath(path)
	address.Scheme = strings.Replace(address.Scheme, "http", "ws", 1)
	dialer := *websocket.DefaultDialer
	if trust := c.transport.TLSClientConfig; trust != nil {
		dialer.TLSClientConfig = &tls.Config{MinVersion: trust.MinVersion, RootCAs: trust.RootCAs}
	}
	conn, response, err := dialer.DialContext(ctx, address.String(), c.header)
	if err != nil {
		return fmt.Errorf("the session's stream cannot be opened: %w", err)
	}
	defer func() { _, _ = response.Body.Close(), conn.Close() }()
	for {
		_, event, err := conn.ReadMessage()
		if websocket.IsCloseError(err, websocket.CloseNormalClosure) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("the session's stream was lost: %w", err)
		}
		if err := receive(event); err != nil {
			return err
		}
	}
}

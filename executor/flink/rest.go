package flink

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
)

const (
	// answerTimeout bounds a request that only looks something up.
	answerTimeout = 10 * time.Second
	maxAnswer     = 32 << 20
)

// A redirect is not followed: it would lead to an address that nobody registered.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// rest calls whichever of several addresses answers, starting with the one that did last.
type rest struct {
	urls []string
	last atomic.Int32
}

// errNoSuchPage comes from a proxy with no Flink behind it, or from another kind of server.
var errNoSuchPage = errors.New("answers 404, and not as Flink does")

// restError is an error that Flink itself has answered with.
type restError struct {
	status int
	text   string
}

func (e *restError) Error() string { return rootCause(e.text) }

func hasStatus(err error, status int) bool {
	answered, ok := errors.AsType[*restError](err)
	return ok && answered.status == status
}

// base is the address that answered last.
func (r *rest) base() string { return r.urls[r.last.Load()] }

// link is a page of the address that answered last, without its password.
func (r *rest) link(page string) string {
	u, err := url.Parse(r.base())
	if err != nil {
		return ""
	}
	u.User = nil
	return u.String() + page
}

func (r *rest) get(ctx context.Context, path string, out any) error {
	return r.call(ctx, http.MethodGet, path, nil, out)
}

// call makes a request that is safe to repeat at another address.
func (r *rest) call(ctx context.Context, method, path string, in, out any) (err error) {
	first := int(r.last.Load())
	for i := range r.urls {
		at := (first + i) % len(r.urls)
		bounded, cancel := context.WithTimeout(ctx, answerTimeout)
		err = exchange(bounded, method, r.urls[at]+path, in, out)
		cancel()
		if _, answered := errors.AsType[*restError](err); err == nil || answered && !hasStatus(err, http.StatusServiceUnavailable) {
			r.last.Store(int32(at))
			break
		}
	}
	return err
}

// upload is a request's body that is not JSON.
type upload struct {
	contentType string
	content     []byte
}

func send(ctx context.Context, method, address string, in any) (*http.Response, error) {
	body, isUpload := in.(upload)
	if !isUpload && in != nil {
		content, err := json.Marshal(in)
		if err != nil {
			return nil, err
		}
		body = upload{"application/json", content}
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body.content))
	if err != nil {
		return nil, errors.New("the cluster's address is malformed")
	}
	request.Header.Set("Accept", "application/json")
	if in != nil {
		request.Header.Set("Content-Type", body.contentType)
	}
	response, err := client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, fmt.Errorf("%s does not answer: %w", request.URL.Host, failed.Err)
	}
	if err != nil || response.StatusCode < http.StatusMultipleChoices {
		return response, err
	}
	defer func() { _ = response.Body.Close() }()
	var problem struct{ Errors []string }
	if json.NewDecoder(io.LimitReader(response.Body, maxAnswer)).Decode(&problem) == nil && len(problem.Errors) > 0 {
		return nil, &restError{response.StatusCode, strings.Join(problem.Errors, "\n")}
	}
	if response.StatusCode == http.StatusNotFound {
		return nil, fmt.Errorf("%s %w", request.URL.Host, errNoSuchPage)
	}
	return nil, fmt.Errorf("%s answers %s, and not as Flink does", request.URL.Host, response.Status)
}

func exchange(ctx context.Context, method, address string, in, out any) error {
	response, err := send(ctx, method, address, in)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	content, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if err == nil && out != nil && json.Unmarshal(content, out) != nil {
		return fmt.Errorf("%s does not answer as Flink does", response.Request.URL.Host)
	}
	return err
}

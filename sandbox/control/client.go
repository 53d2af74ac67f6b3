package control

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// Client calls one namespace of one sandbox. It is safe for concurrent use and holds no connection
// between calls. A refusal by the sandbox is a *Problem.
type Client struct {
	baseURL, namespace, token string
	http                      *http.Client
}

// Option sets up a Client.
type Option func(*Client)

// WithAdminToken sends the token of a sandbox that was started with --admin-token.
func WithAdminToken(token string) Option { return func(c *Client) { c.token = token } }

// WithHTTPClient makes the calls with the given client, for example one that trusts a test CA.
func WithHTTPClient(client *http.Client) Option { return func(c *Client) { c.http = client } }

// NewClient returns a client for the default namespace of the sandbox at an origin such as
// http://127.0.0.1:8402.
func NewClient(baseURL string, options ...Option) *Client {
	client := &Client{
		baseURL: strings.TrimSuffix(strings.TrimRight(baseURL, "/"), "/_sandbox"),
		// On a reused connection net/http may resend a call in silence.
		http: &http.Client{Transport: &http.Transport{DisableKeepAlives: true}},
	}
	for _, option := range options {
		option(client)
	}
	return client
}

// In returns a client for another namespace of the same sandbox.
func (c *Client) In(namespace string) *Client {
	other := *c
	other.namespace = namespace
	return &other
}

// call sends body as JSON, or as it is if it is a []byte, and decodes the answer.
func call[Answer any](ctx context.Context, c *Client, method, path string, query url.Values, body any) (Answer, error) {
	var answer Answer
	request, err := c.newRequest(ctx, method, path, query, body)
	if err != nil {
		return answer, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return answer, err
	}
	defer response.Body.Close()
	decoder := json.NewDecoder(response.Body)
	switch {
	case response.StatusCode == http.StatusNoContent:
		return answer, nil
	case response.StatusCode < 300:
		if err = decoder.Decode(&answer); err == nil {
			return answer, nil
		}
	case response.Header.Get("Content-Type") == "application/problem+json":
		var problem Problem
		if err = decoder.Decode(&problem); err == nil {
			return answer, &problem
		}
	default:
		return answer, fmt.Errorf("%s answered %s, and not as a paysandbox would", c.baseURL, response.Status)
	}
	return answer, fmt.Errorf("reading the answer of %s: %w", c.baseURL, err)
}

// send is call for a route that answers with no content.
func (c *Client) send(ctx context.Context, method, path string, body any) error {
	_, err := call[struct{}](ctx, c, method, path, nil, body)
	return err
}

func (c *Client) newRequest(ctx context.Context, method, path string, query url.Values, body any) (*http.Request, error) {
	var content io.Reader
	switch body := body.(type) {
	case nil:
	case []byte:
		content = bytes.NewReader(body)
	default:
		encoded, err := json.Marshal(body)
		if err != nil {
			return nil, err
		}
		content = bytes.NewReader(encoded)
	}
	request, err := http.NewRequestWithContext(ctx, method, c.baseURL+"/_sandbox"+path, content)
	if err != nil {
		return nil, err
	}
	given := url.Values{}
	for name, values := range query {
		for _, value := range values {
			if value != "" {
				given.Add(name, value)
			}
		}
	}
	if c.namespace != "" {
		given.Set("namespace", c.namespace)
	}
	request.URL.RawQuery = given.Encode()
	if c.token != "" {
		request.Header.Set("Authorization", "Bearer "+c.token)
	}
	return request, nil
}

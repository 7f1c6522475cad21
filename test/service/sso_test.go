package service

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"golang.org/x/oauth2"
)

const clientSecret = "planted-as-the-secret-of-the-client"

// provider is an OpenID Connect provider that vouches for whomever a test tells it to.
type provider struct {
	*httptest.Server
	key   *ecdsa.PrivateKey
	codes sync.Map // Code -> consent.
}

type consent struct {
	asked  url.Values
	claims object
	key    *ecdsa.PrivateKey
}

func newProvider(t *testing.T) *provider {
	p := &provider{key: must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))}
	mux := http.NewServeMux()
	answer := func(w http.ResponseWriter, status int, body any) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		must(w.Write(must(json.Marshal(body))))
	}
	mux.HandleFunc("/.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, 200, object{
			"issuer":                                p.URL,
			"authorization_endpoint":                p.URL + "/ask",
			"token_endpoint":                        p.URL + "/token",
			"jwks_uri":                              p.URL + "/keys",
			"id_token_signing_alg_values_supported": []string{"ES256"},
		})
	})
	mux.HandleFunc("/keys", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, 200, jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: &p.key.PublicKey}}})
	})
	mux.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		found, _ := p.codes.LoadAndDelete(r.FormValue("code"))
		c, _ := found.(consent)
		if _, secret, _ := r.BasicAuth(); secret != clientSecret || c.asked.Get("redirect_uri") != r.FormValue("redirect_uri") ||
			c.asked.Get("code_challenge") != oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) {
			answer(w, 400, object{"error": "invalid_grant", "error_description": "not for " + clientSecret})
			return
		}
		signed := must(must(jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: c.key}, nil)).Sign(must(json.Marshal(c.claims))))
		answer(w, 200, object{"access_token": "unused", "token_type": "Bearer", "id_token": must(signed.CompactSerialize())})
	})
	p.Server = httptest.NewServer(mux)
	t.Cleanup(p.Close)
	return p
}

// consent does what the provider's page does, and gives the browser with the path that it is sent back to.
func (p *provider) consent(s *server, key *ecdsa.PrivateKey, claims object) (browser visitor, back string) {
	response, _ := visitor{server: s}.send("GET", "/api/v1/login/oidc", nil)
	contains(s.t, response.Header.Get("Location"), p.URL+"/ask?")
	asked := must(response.Location()).Query()
	code := rand.Text()
	all := object{
		"iss":   p.URL,
		"aud":   "sluice",
		"exp":   time.Now().Add(time.Hour).Unix(),
		"nonce": asked.Get("nonce"),
		"sub":   "1",
		"email": "Ann@example.com",
	}
	maps.Copy(all, claims)
	p.codes.Store(code, consent{asked, all, key})
	return visitor{s, s.browser(response).headers[:2]},
		must(url.Parse(asked.Get("redirect_uri"))).Path + "?code=" + code + "&state=" + asked.Get("state")
}

// comeBack gives the browser after its return, and what the console is told of a failure.
func comeBack(browser visitor, back string) (_ visitor, failure string) {
	response, _ := browser.send("GET", back, nil)
	equal(browser.t, response.Header.Get("Location"), "/")
	for _, cookie := range response.Cookies() {
		if cookie.Name == "sluice_login_failure" {
			failure = must(url.PathUnescape(cookie.Value))
		}
	}
	return browser.browser(response), failure
}

func TestLoginThroughAnIdentityProvider(t *testing.T) {
	p := newProvider(t)
	settings := []string{"data: " + t.TempDir(),
		withLogin + ", oidc: {issuer: " + p.URL + ", client_id: sluice, client_secret: " + clientSecret +
			", console: 'http://sluice.example', groups: ['*=default:viewer', 'cn=data=default:developer+jars', 'ops=server-admin']}}"}
	s := serve(t, settings...)
	other := serve(t, settings...)
	admin := s.logIn("admin", adminPassword)
	logIn := func(claims object) (visitor, string) {
		browser, back := p.consent(s, p.key, claims)
		return comeBack(browser.at(other), back)
	}

	ann, failure := logIn(object{"groups": []string{"cn=data"}})
	equal(t, failure, "")
	contains(t, ann.expect(200, "GET me", nil).text,
		`"user":"ann@example.com","admin":false,"workspaces":[{"name":"default","role":"developer","jars":true}]`)
	ann.expect(200, "POST execute", script("CREATE DATABASE d"))
	ann, _ = logIn(object{"groups": "ops", "email": "renamed@example.com"})
	contains(t, ann.expect(200, "GET me", nil).text, `"user":"ann@example.com","admin":true`)
	ann, _ = logIn(nil)
	ann.expect(403, "POST execute", script("CREATE DATABASE e"))
	admin.expect(200, "PUT members/ann@example.com", object{"role": "admin"})
	ann, _ = logIn(nil)
	ann.expect(200, "GET audit", nil)
	admin.expect(409, "PATCH users/ann@example.com", object{"password": adminPassword})

	refused := func(why string) func(visitor, string) {
		return func(browser visitor, failure string) {
			t.Helper()
			contains(t, failure, why)
			browser.expect(401, "GET jobs", nil)
		}
	}
	refused("audience")(logIn(object{"aud": "another client"}))
	refused("expired")(logIn(object{"exp": 1}))
	refused("different provider")(logIn(object{"iss": "https://other.example"}))
	refused("another login")(logIn(object{"nonce": "old"}))
	refused("not verified")(logIn(object{"email_verified": false}))
	refused("name_claim")(logIn(object{"email": nil}))
	refused(`there is a user "admin" already`)(logIn(object{"sub": "2", "email": "admin"}))
	refused("signature")(comeBack(p.consent(s, must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), nil)))
	browser, back := p.consent(s, p.key, nil)
	stranger, _ := p.consent(s, p.key, nil)
	refused("not begun in this browser")(comeBack(stranger, back))
	refused("not begun in this browser")(comeBack(visitor{server: s}, back))
	_, failure = comeBack(browser, back)
	equal(t, failure, "")
	refused("invalid_grant")(comeBack(browser, back))
	admin.expect(200, "PATCH users/ann@example.com", object{"disabled": true})
	refused("disabled")(logIn(nil))

	contains(t, admin.expect(200, "GET audit/all?limit=1", nil).text, `"user":"ann@example.com"`, `"action":"finishSSO"`, `"status":403`)
	if log := s.stop() + other.stop(); strings.Contains(log, clientSecret) {
		t.Errorf("the log has the client's secret:\n%s", log)
	}
}

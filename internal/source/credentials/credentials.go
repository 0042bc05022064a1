// Package credentials finds logins and TLS settings where users already keep them:
// the environment, Helm's and Docker's config files, and .netrc.
//
// Invariants:
//   - A login is returned only for the host that it was stored for.
//   - Every path comes from the environment that is passed in.
//   - No error quotes a file's content.
package credentials

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"oras.land/oras-go/v2/registry/remote/auth"
	orascredentials "oras.land/oras-go/v2/registry/remote/credentials"

	"github.com/chartkit/chartkit/internal/report/finding"
	"github.com/chartkit/chartkit/internal/text/textfile"
)

// Variable lists logins, separated by white space, as HOST=USER:PASSWORD or HOST=TOKEN.
const Variable = "CHARTKIT_CREDENTIALS"

// Env looks up an environment variable.
type Env func(string) string

// Login is a user and password, or a bearer token. The zero Login is anonymous.
type Login struct {
	User, Password, Token string
}

// Sign adds the login to r.
func (l Login) Sign(r *http.Request) {
	if l.Token != "" {
		r.Header.Set("Authorization", "Bearer "+l.Token)
	} else if l != (Login{}) {
		r.SetBasicAuth(l.User, l.Password)
	}
}

// FromURL returns the login that is written in u.
func FromURL(u *url.URL) Login {
	password, _ := u.User.Password()
	return Login{User: u.User.Username(), Password: password}
}

// Web returns the login for an HTTP address: from the environment, Helm's repositories or .netrc.
func (e Env) Web(u *url.URL) (Login, error) {
	if login, err := e.fromVariable(u); err != nil || login != (Login{}) {
		return login, err
	}
	repository, err := e.Repository(u)
	if err != nil || repository.Login != (Login{}) {
		return repository.Login, err
	}
	return e.fromNetrc(u), nil
}

// Registry returns the login for an OCI registry: from the environment, Helm's
// or Docker's config, or .netrc. It starts a credential helper only where a config names one.
func (e Env) Registry(ctx context.Context, host string) (auth.Credential, error) {
	u := &url.URL{Scheme: "https", Host: host}
	login, err := e.fromVariable(u)
	if err != nil {
		return auth.EmptyCredential, err
	}
	if login == (Login{}) {
		if stored, err := e.fromRegistryConfigs(ctx, host); err != nil || stored != auth.EmptyCredential {
			return stored, err
		}
		login = e.fromNetrc(u)
	}
	return auth.Credential{Username: login.User, Password: login.Password, AccessToken: login.Token}, nil
}

func (e Env) fromRegistryConfigs(ctx context.Context, host string) (auth.Credential, error) {
	if host == "docker.io" {
		host = "registry-1.docker.io"
	}
	for _, file := range []string{
		cmp.Or(e("HELM_REGISTRY_CONFIG"), below(e.helmHome(), "registry", "config.json")),
		below(cmp.Or(e("DOCKER_CONFIG"), below(e.home(), ".docker")), "config.json"),
	} {
		if !exists(file) {
			continue
		}
		store, err := orascredentials.NewStore(file, orascredentials.StoreOptions{})
		if err != nil {
			return auth.EmptyCredential, &finding.Problem{File: file, Cause: "this registry config cannot be read as JSON", Fix: "mend or remove it"}
		}
		stored, err := orascredentials.Credential(store)(ctx, host)
		if err != nil {
			// The library's message may quote the stored login.
			return auth.EmptyCredential, &finding.Problem{File: file, Cause: "the login for " + host + " is malformed, or its credential helper failed or is not on PATH", Fix: "run `helm registry login " + host + "`, or set " + Variable}
		}
		if stored != auth.EmptyCredential {
			return stored, nil
		}
	}
	return auth.EmptyCredential, nil
}

func (e Env) fromVariable(u *url.URL) (Login, error) {
	for i, item := range strings.Fields(e(Variable)) {
		host, secret, ok := strings.Cut(item, "=")
		if !ok || strings.Contains(host, "/") {
			return Login{}, fmt.Errorf("item %d of %s is not HOST=USER:PASSWORD or HOST=TOKEN", i+1, Variable)
		}
		if !strings.EqualFold(strings.TrimSuffix(host, ":443"), strings.TrimSuffix(u.Host, ":443")) {
			continue
		}
		if user, password, ok := strings.Cut(secret, ":"); ok {
			return Login{User: user, Password: password}, nil
		}
		return Login{Token: secret}, nil
	}
	return Login{}, nil
}

func (e Env) home() string {
	if runtime.GOOS == "windows" {
		return cmp.Or(e("USERPROFILE"), e("HOME"))
	}
	return e("HOME")
}

// below joins paths, but never makes a relative one of an unset folder.
func below(dir string, names ...string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, filepath.Join(names...))
}

// readOptional returns nothing for a file that cannot be found, as where HOME is no folder.
func readOptional(file string) ([]byte, error) {
	if !exists(file) {
		return nil, nil
	}
	data, err := os.ReadFile(file)
	return textfile.Plain(data), err
}

// exists takes an empty file for a missing one.
func exists(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Size() > 0
}

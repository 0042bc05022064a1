package source

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/pem"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	sshserver "github.com/gliderlabs/ssh"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
	"golang.org/x/crypto/ssh/knownhosts"
)

type sshKey struct {
	ssh.Signer
	private ed25519.PrivateKey
}

func newKey() sshKey {
	_, private, _ := ed25519.GenerateKey(nil)
	signer, _ := ssh.NewSignerFromKey(private)
	return sshKey{signer, private}
}

func (k sshKey) file() []byte {
	block, _ := ssh.MarshalPrivateKey(k.private, "")
	return pem.EncodeToMemory(block)
}

// gitHost is an SSH server on loopback, on which one key may run the real git-upload-pack in the client's root.
type gitHost struct {
	address       string
	host, user    sshKey
	loginsOffered atomic.Int32
}

func serveSSH(t *testing.T, c *Client) *gitHost {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the user's own agent cannot be hidden there")
	}
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	h := &gitHost{address: listener.Addr().String(), host: newKey(), user: newKey()}
	server := &sshserver.Server{
		PublicKeyHandler: func(ctx sshserver.Context, key sshserver.PublicKey) bool {
			h.loginsOffered.Add(1)
			return ctx.User() == "git" && sshserver.KeysEqual(key, h.user.PublicKey())
		},
		Handler: func(s sshserver.Session) {
			words := s.Command()
			if len(words) != 2 || words[0] != "git-upload-pack" {
				t.Errorf("the server was asked to run %q", words)
				return
			}
			command := exec.Command("git", "upload-pack", filepath.Join(c.Root, words[1]))
			command.Stdin, command.Stdout, command.Stderr = s, s, s.Stderr()
			_ = command.Run()
			_ = s.Exit(command.ProcessState.ExitCode())
		},
	}
	// Like a real host it also has a key of another type, which the library would prefer and known_hosts lacks.
	unlisted, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	signer, _ := ssh.NewSignerFromKey(unlisted)
	server.AddHostKey(signer)
	server.AddHostKey(h.host)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { server.Close() })
	write(t, c, "known_hosts", knownhosts.Line([]string{h.address}, h.host.PublicKey())+"\n")
	return h
}

func newSSHSource(t *testing.T) (*Client, *gitHost) {
	c := newClient(t, nil)
	newRepository(t, c).commit("1.0.0", "1.0.0")
	return c, serveSSH(t, c)
}

func TestSSHChecksTheHostBeforeItOffersAKey(t *testing.T) {
	c, h := newSSHSource(t)
	write(t, c, ".ssh/id_ed25519", h.user.file())
	v := gitEntry("ssh://git@"+h.address+"/r.git", "")
	right := knownhosts.Line([]string{h.address}, h.host.PublicKey()) + "\n"
	for _, hosts := range [][2]string{
		{"", "ssh-keyscan -p"},
		{knownhosts.Line([]string{"example.com"}, h.host.PublicKey()), "is not in known_hosts"},
		{knownhosts.Line([]string{h.address}, newKey().PublicKey()),
			ssh.FingerprintSHA256(h.host.PublicKey()) + ", differs"},
		{right + "@revoked " + right, "revoked"},
		{"garbage\n", "line 1"},
	} {
		write(t, c, "known_hosts", hosts[0])
		mustFail(t, c, v, "1.0.0", "", hosts[1])
	}
	if h.loginsOffered.Load() > 0 {
		t.Error("a key was offered to a host that was not verified")
	}
	hashed := knownhosts.HashHostname(knownhosts.Normalize(h.address))
	write(t, c, "known_hosts", knownhosts.Line([]string{hashed}, h.host.PublicKey())+"\r\n")
	mustFetch(t, c, v, "1.0.0", "")
	mustFail(t, c, gitEntry("ssh://"+h.address+"/it's gone.git", ""), "1.0.0", "", "it's gone.git", "does not appear")
	mustFail(t, c, gitEntry("ssh://other@"+h.address+"/r.git", ""), "1.0.0", "", "for the user other")
}

func TestSSHKeyFiles(t *testing.T) {
	c, h := newSSHSource(t)
	v := gitEntry("ssh://"+h.address+"/r.git", "")
	mustFail(t, c, v, "1.0.0", "", "no SSH key", "CHARTKIT_SSH_KEY")
	locked, _ := ssh.MarshalPrivateKeyWithPassphrase(h.user.private, "", []byte(secret))
	write(t, c, ".ssh/id_ed25519", pem.EncodeToMemory(locked))
	mustFail(t, c, v, "1.0.0", "", "passphrase", "ssh-add")
	t.Setenv("CHARTKIT_SSH_KEY", write(t, c, "wrong", newKey().file()))
	mustFail(t, c, v, "1.0.0", "", "accepts none")
	t.Setenv("CHARTKIT_SSH_KEY", secret)
	mustFail(t, c, v, "1.0.0", "", "does not name a readable private key")
	t.Setenv("CHARTKIT_SSH_KEY", write(t, c, "deploy", strings.ReplaceAll(string(h.user.file()), "\n", "\r\n")))
	mustFetch(t, c, v, "1.0.0", "")
}

func TestSSHAgent(t *testing.T) {
	c, h := newSSHSource(t)
	keys := agent.NewKeyring()
	for _, key := range []sshKey{newKey(), h.user} {
		if err := keys.Add(agent.AddedKey{PrivateKey: key.private}); err != nil {
			t.Fatal(err)
		}
	}
	dir, _ := os.MkdirTemp("", "agent") // a socket's path must be short
	t.Cleanup(func() { os.RemoveAll(dir) })
	listener, err := net.Listen("unix", filepath.Join(dir, "socket"))
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = agent.ServeAgent(keys, conn)
			conn.Close()
		}
	}()
	t.Setenv("SSH_AUTH_SOCK", listener.Addr().String())
	mustFetch(t, c, gitEntry("ssh://"+h.address+"/r.git", ""), "1.0.0", "")
}

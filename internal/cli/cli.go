// Package cli is chartkit's flags, output and exit codes.
//
// Results go to stdout; progress and errors go to stderr.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/chartkit/chartkit/internal/report"
)

// Exit codes are a public contract.
const (
	exitOK       = 0
	exitFailed   = 1 // checks fail; a bump was written all the same
	exitError    = 2 // could not run; nothing changed
	exitConflict = 3 // a person is needed; nothing changed
)

// Main runs chartkit as the whole process, and returns its exit code.
func Main(version string) int {
	collectLate()
	log.SetOutput(io.Discard) // Helm warns through the global logger
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills at once
	go func() {
		fmt.Fprintln(os.Stderr, "chartkit:", watchMemory())
		os.Exit(exitError) //nolint:forbidigo // the goroutine at fault cannot be stopped
	}()
	if info, ok := debug.ReadBuildInfo(); ok {
		version = cmp.Or(version, info.Main.Version)
	}
	return Run(ctx, os.Args[1:], os.Stdout, os.Stderr, version)
}

// app is one run of the program.
type app struct {
	stdout, stderr io.Writer
	version        string

	dir, format string
	offline     bool

	// root is the working directory, once a command has started.
	root   string
	result *report.Report
}

// Run runs one command line, and returns its exit code.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer, version string) int {
	a := &app{stdout: stdout, stderr: stderr, version: cmp.Or(version, "(devel)")}
	root := a.command()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	command, err := root.ExecuteContextC(ctx)
	switch {
	case errors.Is(err, context.Canceled):
		a.result = &report.Report{Error: "interrupted; nothing was changed"}
	case err != nil && a.root == "":
		a.result = &report.Report{Error: fmt.Sprintf("%v; see `%s --help`", err, command.CommandPath())}
	case err != nil:
		a.result = &report.Report{Error: err.Error()}
	case a.result == nil:
		return exitOK // help or completion
	}
	if err := a.print(a.result); err != nil {
		a.complain("cannot write the result: " + err.Error())
		if len(a.result.Changed) == 0 {
			return exitError
		}
	}
	a.complain(a.result.Error)
	return exitCode(a.result)
}

func exitCode(r *report.Report) int {
	switch {
	case r.Error != "":
		return exitError
	case r.Conflicted():
		return exitConflict
	case !r.OK:
		return exitFailed
	}
	return exitOK
}

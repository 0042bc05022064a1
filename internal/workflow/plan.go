package workflow

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/chartkit/chartkit/internal/chart/dependency"
	"github.com/chartkit/chartkit/internal/check"
	"github.com/chartkit/chartkit/internal/pins"
	"github.com/chartkit/chartkit/internal/project/config"
	"github.com/chartkit/chartkit/internal/render"
	"github.com/chartkit/chartkit/internal/text/suggest"
	"github.com/chartkit/chartkit/pkg/patch"
)

// plan says where trees and pins should end up. A conflict stores it as JSON until the bump continues.
type plan struct {
	Targets []*target         `json:"targets"`
	Pins    map[string]string `json:"pins"`
	Prefer  patch.Side        `json:"prefer"`
	Force   bool              `json:"force"`
}

// target is a vendor entry and the version that it should be at.
type target struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	// Refetch takes what the source holds now, whatever the lock says.
	Refetch bool `json:"refetch"`

	stopped
}

func (p *plan) target(name string) *target {
	if i := slices.IndexFunc(p.Targets, func(t *target) bool { return t.Name == name }); i >= 0 {
		return p.Targets[i]
	}
	return nil
}

func (r *run) pins() pins.Project {
	return pins.Project{FS: r.Files, Config: r.Config, Unrendered: true}
}

// pinsOf returns the pins that have the vendor entry as a place.
func (r *run) pinsOf(name string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.Config.Pins)), func(pin string) bool {
		return !slices.ContainsFunc(r.Config.Pins[pin], func(place config.Place) bool { return place.Vendor == name })
	})
}

// moveVendor plans a version for an entry, and for the pins that it is a place of.
func (r *run) moveVendor(ctx context.Context, p *plan, name, version string) error {
	if t := p.target(name); t != nil {
		if bare(t.Version) != bare(version) {
			return fmt.Errorf("pins would move %s to both %s and %s; give the entries of one pin one version in %s", name, t.Version, version, config.FileName)
		}
		return nil
	}
	p.Targets = append(p.Targets, &target{Name: name, Version: version})
	following, err := r.pins().Following(name, version)
	if err != nil {
		return err
	}
	for _, pin := range slices.Sorted(maps.Keys(following)) {
		if err := r.movePin(ctx, p, pin, following[pin]); err != nil {
			return err
		}
	}
	return nil
}

// movePin plans a version for a pin, and for the entries among its places.
func (r *run) movePin(ctx context.Context, p *plan, pin, version string) error {
	if _, planned := p.Pins[pin]; planned {
		return nil
	}
	p.Pins[pin] = version
	requests, err := r.pins().VendorRequests(pin, version)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(requests)) {
		if t := p.target(name); t != nil {
			if !dependency.Satisfies(bare(t.Version), bare(requests[name])) {
				return fmt.Errorf("the pin %s would move %s to both %s and %s; give its entries one version in %s", pin, name, t.Version, requests[name], config.FileName)
			}
			continue
		}
		spelled, err := r.resolve(ctx, r.Config.Entry(name), requests[name])
		if err == nil {
			err = r.moveVendor(ctx, p, name, spelled)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// resolve returns the source's spelling of a request. The version that is there already needs no source.
func (r *run) resolve(ctx context.Context, v *config.Vendor, request string) (string, error) {
	if bare(request) == bare(v.Version) {
		return v.Version, nil
	}
	version, err := r.Sources.Resolve(ctx, v, request)
	if err == nil && request == "latest" && older(version, v.Version) {
		return v.Version, nil // a pre-release may be ahead of the latest release
	}
	return version, err
}

// request plans what `bump NAME [VERSION]` asks for. NAME may be an entry, a pin or both.
func (r *run) request(ctx context.Context, p *plan, name, version string) (err error) {
	v := r.Config.Entry(name)
	_, isPin := r.Config.Pins[name]
	if v == nil && !isPin {
		return fmt.Errorf("%s has no vendor entry or pin %q; %s", config.FileName, name, suggest.Hint(name, r.Config.BumpNames()))
	}
	if version == "" {
		return r.follow(ctx, p, name)
	}
	if v == nil && !config.IsExactVersion(version) {
		i := slices.IndexFunc(r.Config.Pins[name], func(place config.Place) bool { return place.Vendor != "" })
		if i < 0 {
			return fmt.Errorf("the pin %s has no vendor place, so there is no source to ask for %q; give an exact version", name, version)
		}
		v = r.Config.Entry(r.Config.Pins[name][i].Vendor)
	}
	if v != nil {
		if version, err = r.resolve(ctx, v, version); err != nil {
			return err
		}
		if err := r.moveVendor(ctx, p, v.Name, version); err != nil || !isPin {
			return err
		}
	}
	return r.movePin(ctx, p, name, version)
}

// follow plans a bump to the version at the pin's first place.
func (r *run) follow(ctx context.Context, p *plan, name string) error {
	pin := name
	if _, isPin := r.Config.Pins[name]; !isPin {
		v, holders := r.Config.Entry(name), r.pinsOf(name)
		if len(holders) == 0 && r.editedVersion(v) {
			return r.moveVendor(ctx, p, name, v.Version)
		} else if len(holders) == 0 {
			return fmt.Errorf("%s is in no pin, so there is no version to follow; run `chartkit bump %[1]s VERSION`, or `chartkit bump %[1]s latest`", name)
		}
		pin = holders[0]
	}
	places := r.pins()
	if r.Config.Pins[pin][0].Image != "" {
		places = check.WithImages(places, render.All(ctx, r.Files, r.Config))
	}
	version, err := places.Reference(pin)
	if err != nil {
		return err
	}
	if place, ahead := r.pins().Ahead(pin, version); ahead != "" {
		return fmt.Errorf("the first place of %s holds %s, but %s holds %s, so following it would be a downgrade; run `chartkit bump %s %s`, or name %s to go back", pin, version, place, ahead, name, ahead, version)
	}
	return r.movePin(ctx, p, pin, version)
}

// editedVersion reports whether someone changed the entry's version by hand.
func (r *run) editedVersion(v *config.Vendor) bool {
	locked := r.Lock.Entry(v)
	return locked != nil && locked.Version != v.Version
}

func bare(version string) string { return strings.TrimPrefix(version, "v") }

// older reports whether both are versions, and a comes first.
func older(a, b string) bool {
	first, errA := semver.NewVersion(a)
	second, errB := semver.NewVersion(b)
	return errA == nil && errB == nil && first.LessThan(second)
}

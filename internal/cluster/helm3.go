package cluster

import (
	"time"

	"helm.sh/helm/v3/pkg/action"
	"helm.sh/helm/v3/pkg/chart"
	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/kube"
)

type helm3 struct {
	*Release
	actions *action.Configuration
}

func newHelm3(r *Release, c *clients) (helm, error) {
	actions := new(action.Configuration)
	if err := actions.Init(c, r.Namespace, "secret", func(string, ...any) {}); err != nil {
		return nil, err
	}
	if r.NoWait {
		actions.KubeClient = noWait3{actions.KubeClient.(*kube.Client)}
	}
	return helm3{r, actions}, nil
}

func (h helm3) install(c Chart) error {
	loaded, err := h.load(c)
	if err != nil {
		return err
	}
	install := action.NewInstall(h.actions)
	install.ReleaseName, install.Namespace, install.SkipSchemaValidation = h.Name, h.Namespace, h.SkipSchemas
	install.Wait, install.WaitForJobs, install.Timeout = !h.NoWait, true, h.Timeout
	if c.PostRender != nil {
		install.PostRenderer = postRenderer(c.PostRender)
	}
	_, err = install.Run(loaded, c.Values)
	return err
}

func (h helm3) upgrade(c Chart) error {
	loaded, err := h.load(c)
	if err != nil {
		return err
	}
	upgrade := action.NewUpgrade(h.actions)
	upgrade.ResetValues, upgrade.Namespace, upgrade.SkipSchemaValidation = true, h.Namespace, h.SkipSchemas
	upgrade.Wait, upgrade.WaitForJobs, upgrade.Timeout = !h.NoWait, true, h.Timeout
	if c.PostRender != nil {
		upgrade.PostRenderer = postRenderer(c.PostRender)
	}
	_, err = upgrade.Run(h.Name, loaded, c.Values)
	return err
}

func (h helm3) test() error {
	test := action.NewReleaseTesting(h.actions)
	test.Namespace, test.Timeout = h.Namespace, h.Timeout
	_, err := test.Run(h.Name)
	return err
}

func (h helm3) uninstall() error {
	uninstall := action.NewUninstall(h.actions)
	uninstall.Timeout = h.Timeout
	_, err := uninstall.Run(h.Name)
	return err
}

func (helm3) load(c Chart) (*chart.Chart, error) {
	return loader.LoadFiles(bufferedFiles(c, func(name string, data []byte) *loader.BufferedFile {
		return &loader.BufferedFile{Name: name, Data: data}
	}))
}

// noWait3 creates hooks, so that the server judges them, but does not wait for them to end.
type noWait3 struct{ *kube.Client }

func (noWait3) WatchUntilReady(kube.ResourceList, time.Duration) error { return nil }

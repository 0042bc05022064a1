package invalid

import (
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

func (at place) volume(v *corev1.Volume) {
	if slices.Contains(at.claimTemplates, v.Name) {
		return // the claim takes its place
	}
	at.required("name", v.Name, validation.IsDNS1123Label)
	// A volume with no source is an emptyDir.
	if countSet(v.VolumeSource) > 1 {
		at.report(Refused, "must have only one source", "remove all but one; values that are merged keep the default one")
	}
	switch {
	case v.Secret != nil:
		at.child("secret").require("secretName", v.Secret.SecretName != "")
		at.child("secret").files(v.Secret.Items, v.Secret.DefaultMode)
	case v.ConfigMap != nil:
		at.child("configMap").require("name", v.ConfigMap.Name != "")
		at.child("configMap").files(v.ConfigMap.Items, v.ConfigMap.DefaultMode)
	case v.Projected != nil:
		at.child("projected").projected(v.Projected)
	case v.PersistentVolumeClaim != nil:
		at.child("persistentVolumeClaim").require("claimName", v.PersistentVolumeClaim.ClaimName != "")
	case v.HostPath != nil:
		at.child("hostPath").require("path", v.HostPath.Path != "")
	case v.CSI != nil:
		at.child("csi").require("driver", v.CSI.Driver != "")
	case v.Ephemeral != nil:
		at.child("ephemeral").require("volumeClaimTemplate", v.Ephemeral.VolumeClaimTemplate != nil)
	case v.NFS != nil:
		at.child("nfs").require("server", v.NFS.Server != "")
		at.child("nfs").required("path", v.NFS.Path, absolutePath)
	}
}

// countSet returns how many fields of a struct are set.
func countSet(union any) (n int) {
	for _, field := range reflect.ValueOf(union).Fields() {
		if !field.IsZero() {
			n++
		}
	}
	return n
}

func (at place) projected(p *corev1.ProjectedVolumeSource) {
	at.fileMode("defaultMode", p.DefaultMode)
	for i, source := range p.Sources {
		at := at.item("sources", i)
		switch {
		case countSet(source) > 1:
			at.refuse("must have only one source")
		case source.Secret != nil:
			at.child("secret").require("name", source.Secret.Name != "")
			at.child("secret").files(source.Secret.Items, nil)
		case source.ConfigMap != nil:
			at.child("configMap").require("name", source.ConfigMap.Name != "")
			at.child("configMap").files(source.ConfigMap.Items, nil)
		case source.ServiceAccountToken != nil:
			at.child("serviceAccountToken").require("path", source.ServiceAccountToken.Path != "")
			atLeast(at.child("serviceAccountToken"), "expirationSeconds", source.ServiceAccountToken.ExpirationSeconds, 600)
		}
	}
}

// files is the rule for the files that a volume makes of a ConfigMap or a Secret.
func (at place) files(items []corev1.KeyToPath, defaultMode *int32) {
	at.fileMode("defaultMode", defaultMode)
	for i, item := range items {
		at.item("items", i).require("key", item.Key != "")
		at.item("items", i).required("path", item.Path, relativePath)
		at.item("items", i).fileMode("mode", item.Mode)
	}
}

func (at place) fileMode(key string, mode *int32) {
	if mode != nil && (*mode < 0 || *mode > 0o777) {
		at.child(key).report(Refused, "must be from 0 to 0777 (octal)",
			"write an octal mode with a leading zero, as in 0644")
	}
}

func (at place) volumeMount(m *corev1.VolumeMount) {
	at.require("name", m.Name != "")
	at.require("mountPath", m.MountPath != "")
	at.optional("subPath", m.SubPath, relativePath)
	at.optional("subPathExpr", m.SubPathExpr, relativePath)
	at.forbid("subPathExpr", m.SubPath != "" && m.SubPathExpr != "", "together with subPath")
}

func relativePath(path string) []string {
	if strings.HasPrefix(path, "/") || slices.Contains(strings.Split(path, "/"), "..") {
		return []string{"must be a relative path without .."}
	}
	return nil
}

func absolutePath(path string) []string {
	if !strings.HasPrefix(path, "/") {
		return []string{"must start with /"}
	}
	return nil
}

func (at place) claim(c *corev1.PersistentVolumeClaimSpec) {
	at.accessModes(c.AccessModes)
	at.child("resources", "requests").storageSize(c.Resources.Requests)
	at.labelSelector("selector", c.Selector)
	if c.StorageClassName != nil {
		at.optional("storageClassName", *c.StorageClassName, validation.IsDNS1123Subdomain)
	}
}

func (at place) persistentVolume(v *corev1.PersistentVolumeSpec) {
	if at.Kind != "PersistentVolume" { // a VolumeAttachment holds a part of one
		return
	}
	at.accessModes(v.AccessModes)
	at.child("capacity").storageSize(v.Capacity)
	if countSet(v.PersistentVolumeSource) != 1 {
		at.refuse("must have exactly one source, such as csi, nfs or hostPath")
	}
	if v.Local != nil {
		at.require("nodeAffinity", v.NodeAffinity != nil)
	}
}

func (at place) accessModes(modes []corev1.PersistentVolumeAccessMode) {
	at.require("accessModes", len(modes) > 0)
	if slices.Contains(modes, corev1.ReadWriteOncePod) && slices.Min(modes) != slices.Max(modes) {
		at.child("accessModes").refuse("must not combine ReadWriteOncePod with another mode")
	}
}

func (at place) storageSize(resources corev1.ResourceList) {
	size, isSet := resources[corev1.ResourceStorage]
	if at.require("storage", isSet) && size.Sign() <= 0 {
		at.child("storage").refuse("must be more than zero")
	}
}

func (at place) storageClass(c *storagev1.StorageClass) {
	at.require("provisioner", c.Provisioner != "")
	if c.ReclaimPolicy != nil && *c.ReclaimPolicy == corev1.PersistentVolumeReclaimRecycle {
		at.child("reclaimPolicy").refuse("must be Delete or Retain")
	}
}

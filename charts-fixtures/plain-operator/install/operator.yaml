apiVersion: v1
kind: Namespace
metadata:
  name: backup-system
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: backups.example.com
spec:
  group: example.com
  names:
    kind: Backup
    plural: backups
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              schedule:
                type: string
            type: object
        type: object
    served: true
    storage: true
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: backup-controller
  namespace: backup-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: backup-controller
rules:
- apiGroups:
  - example.com
  resources:
  - backups
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: backup-controller
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: backup-controller
subjects:
- kind: ServiceAccount
  name: backup-controller
  namespace: backup-system
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: backup-controller
  namespace: backup-system
spec:
  selector:
    matchLabels:
      app: backup
  template:
    metadata:
      labels:
        app: backup
    spec:
      containers:
      - image: registry.example.com/backup/controller:v0.3.0
        name: controller
        securityContext:
          runAsNonRoot: true
      - image: registry.example.com/backup/agent:v1.4.0
        name: agent
        securityContext:
          runAsNonRoot: true
      serviceAccountName: backup-controller

global:
  # -- Let cert-manager issue every certificate.
  certManager: false
  # -- Registry that all images are pulled from.
  registry: registry.example.com

# @schema
# minimum: 1
# @schema
# -- Number of operator pods.
replicas: 1

jobqueue:
  # -- Install jobqueue.
  enabled: true
  image:
    # -- Must match the SDK in go.mod.
    tag: v1.0.0

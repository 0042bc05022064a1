apiVersion: v2
name: jobqueue
description: A controller that admits batch jobs from a queue.
version: 1.1.1
appVersion: v1.1.1

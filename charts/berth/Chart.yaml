apiVersion: v2
name: berth
description: Keeps Kubernetes workloads off nodes where they cannot run
type: application
version: 0.1.0
appVersion: v0.1.0
# A webhook's match conditions are stable from 1.30. The native engine needs 1.34.3.
kubeVersion: ">=1.30.0-0"
home: https://github.com/berth-dev/berth
sources:
  - https://github.com/berth-dev/berth
keywords:
  - admission
  - scheduling
  - gatekeeper
  - kyverno
  - ebs
annotations:
  artifacthub.io/license: Apache-2.0

---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: overrides.workload.kcp.io
spec:
  group: workload.kcp.io
  names:
    categories:
    - holdfast
    kind: Override
    listKind: OverrideList
    plural: overrides
    singular: override
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Matched")].status
      name: Matched
      type: string
    - jsonPath: .status.targets
      name: Targets
      type: integer
    - jsonPath: .status.objects
      name: Objects
      type: integer
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Override changes the copies of its namespace's objects on some
          targets. The originals stay as they are.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec is what is wanted.
            properties:
              locationSelectors:
                description: LocationSelectors select SyncTargets by label; one match
                  is enough. Absent means all.
                items:
                  description: |-
                    A label selector is a label query over a set of resources. The result of matchLabels and
                    matchExpressions are ANDed. An empty label selector matches all objects. A null
                    label selector matches no objects.
                  properties:
                    matchExpressions:
                      description: matchExpressions is a list of label selector requirements.
                        The requirements are ANDed.
                      items:
                        description: |-
                          A label selector requirement is a selector that contains values, a key, and an operator that
                          relates the key and values.
                        properties:
                          key:
                            description: key is the label key that the selector applies
                              to.
                            type: string
                          operator:
                            description: |-
                              operator represents a key's relationship to a set of values.
                              Valid operators are In, NotIn, Exists and DoesNotExist.
                            type: string
                          values:
                            description: |-
                              values is an array of string values. If the operator is In or NotIn,
                              the values array must be non-empty. If the operator is Exists or DoesNotExist,
                              the values array must be empty. This array is replaced during a strategic
                              merge patch.
                            items:
                              type: string
                            type: array
                            x-kubernetes-list-type: atomic
                        required:
                        - key
                        - operator
                        type: object
                      type: array
                      x-kubernetes-list-type: atomic
                    matchLabels:
                      additionalProperties:
                        type: string
                      description: |-
                        matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                        map is equivalent to an element of matchExpressions, whose key field is "key", the
                        operator is "In", and the values array contains only "value". The requirements are ANDed.
                      type: object
                  type: object
                  x-kubernetes-map-type: atomic
                maxItems: 32
                type: array
                x-kubernetes-list-type: atomic
              rules:
                description: Rules apply in their order, after those of the Overrides
                  whose names come first.
                items:
                  description: OverrideRule does one thing to the objects that it
                    matches. In the strings of a patch or a replacement, $(target.name)
                    and $(target.labels.KEY) are replaced.
                  properties:
                    images:
                      description: Images rewrites the images of containers, each
                        by the first entry that fits.
                      items:
                        description: ImageRewrite moves images to another registry
                          or repository.
                        properties:
                          prefix:
                            description: Prefix is the start of an image's full name,
                              in which nginx is docker.io/library/nginx. It matches
                              whole steps of that name.
                            maxLength: 512
                            minLength: 1
                            type: string
                          replacement:
                            description: Replacement takes the place of the prefix.
                            maxLength: 512
                            minLength: 1
                            type: string
                        required:
                        - prefix
                        - replacement
                        type: object
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    jsonPatch:
                      description: JSONPatch is a JSON patch.
                      items:
                        description: PatchOperation is one step of a JSON patch.
                        properties:
                          from:
                            description: From is the source of a move or a copy.
                            type: string
                          op:
                            description: Op is add, remove, replace, move, copy or
                              test.
                            type: string
                          path:
                            description: Path is a JSON pointer, such as /spec/replicas.
                            type: string
                          value:
                            description: Value is that of an add, a replace or a test.
                            x-kubernetes-preserve-unknown-fields: true
                        required:
                        - op
                        - path
                        type: object
                      maxItems: 128
                      type: array
                      x-kubernetes-list-type: atomic
                    match:
                      description: Match chooses the objects. Absent means all.
                      properties:
                        group:
                          description: Group is the API group, which is "" for the
                            core one. Absent means any.
                          maxLength: 253
                          type: string
                        kind:
                          description: Kind is the kind, such as Deployment. Absent
                            means any but ResourceQuota, LimitRange, Endpoints and
                            EndpointSlice.
                          maxLength: 63
                          type: string
                        labelSelector:
                          description: LabelSelector selects by the original's labels.
                          properties:
                            matchExpressions:
                              description: matchExpressions is a list of label selector
                                requirements. The requirements are ANDed.
                              items:
                                description: |-
                                  A label selector requirement is a selector that contains values, a key, and an operator that
                                  relates the key and values.
                                properties:
                                  key:
                                    description: key is the label key that the selector
                                      applies to.
                                    type: string
                                  operator:
                                    description: |-
                                      operator represents a key's relationship to a set of values.
                                      Valid operators are In, NotIn, Exists and DoesNotExist.
                                    type: string
                                  values:
                                    description: |-
                                      values is an array of string values. If the operator is In or NotIn,
                                      the values array must be non-empty. If the operator is Exists or DoesNotExist,
                                      the values array must be empty. This array is replaced during a strategic
                                      merge patch.
                                    items:
                                      type: string
                                    type: array
                                    x-kubernetes-list-type: atomic
                                required:
                                - key
                                - operator
                                type: object
                              type: array
                              x-kubernetes-list-type: atomic
                            matchLabels:
                              additionalProperties:
                                type: string
                              description: |-
                                matchLabels is a map of {key,value} pairs. A single {key,value} in the matchLabels
                                map is equivalent to an element of matchExpressions, whose key field is "key", the
                                operator is "In", and the values array contains only "value". The requirements are ANDed.
                              type: object
                          type: object
                          x-kubernetes-map-type: atomic
                        name:
                          description: Name is the object's name.
                          maxLength: 253
                          type: string
                      type: object
                    merge:
                      description: Merge is a strategic merge patch for a built-in
                        kind, and a JSON merge patch for any other.
                      x-kubernetes-preserve-unknown-fields: true
                    omit:
                      description: Omit keeps the objects off the target. A copy that
                        is there is withdrawn, and if it holds state, left as an orphan.
                      type: boolean
                  type: object
                maxItems: 64
                minItems: 1
                type: array
                x-kubernetes-list-type: atomic
            required:
            - rules
            type: object
          status:
            default:
              observedGeneration: -1
            description: Status is what the operator has observed.
            properties:
              conditions:
                description: Conditions include Ready, which is false until the targets
                  have followed the spec, and Matched, which is false if a rule applies
                  to nothing.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                maxItems: 16
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              objects:
                description: Objects is the number of originals that any rule applies
                  to.
                format: int32
                type: integer
              observedGeneration:
                description: ObservedGeneration is the generation of the spec that
                  this status describes.
                format: int64
                type: integer
              rules:
                description: Rules has an entry for each of spec.rules.
                items:
                  description: OverrideRuleStatus is what one rule has found.
                  properties:
                    matched:
                      description: Matched is the number of originals that it applies
                        to.
                      format: int32
                      type: integer
                  required:
                  - matched
                  type: object
                maxItems: 64
                type: array
                x-kubernetes-list-type: atomic
              targets:
                description: Targets is the number of the namespace's targets that
                  it selects.
                format: int32
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}

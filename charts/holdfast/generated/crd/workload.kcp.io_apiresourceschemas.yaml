---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: apiresourceschemas.workload.kcp.io
spec:
  group: workload.kcp.io
  names:
    categories:
    - holdfast
    kind: APIResourceSchema
    listKind: APIResourceSchemaList
    plural: apiresourceschemas
    singular: apiresourceschema
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.names.kind
      name: Kind
      type: string
    - jsonPath: .spec.versions[?(@.storage==true)].name
      name: Storage
      type: string
    - jsonPath: .spec.scope
      name: Scope
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          APIResourceSchema is one revision of a resource's schema. It is immutable and
          named for its content, rev-<hash>.<plural>.<group|core>, so that equal targets
          share one.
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
            description: Spec describes the resource.
            properties:
              group:
                description: Group is the API group, empty for the core group.
                maxLength: 253
                type: string
              names:
                description: Names are the resource's names.
                properties:
                  categories:
                    description: Categories are the groups of resources that this
                      one is in, such as "all".
                    items:
                      type: string
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  kind:
                    description: Kind is the kind of one object, such as "Deployment".
                    maxLength: 63
                    minLength: 1
                    type: string
                  listKind:
                    description: ListKind is the kind of a list of objects.
                    maxLength: 67
                    type: string
                  plural:
                    description: Plural is the lower-case name in the resource's URL,
                      such as "deployments".
                    maxLength: 63
                    minLength: 1
                    type: string
                  shortNames:
                    description: ShortNames are the abbreviations that kubectl takes.
                    items:
                      type: string
                    maxItems: 64
                    type: array
                    x-kubernetes-list-type: atomic
                  singular:
                    description: Singular is the lower-case name of one object.
                    maxLength: 63
                    type: string
                required:
                - kind
                - plural
                type: object
              scope:
                description: Scope says whether objects are in a namespace.
                enum:
                - Namespaced
                - Cluster
                type: string
              versions:
                description: Versions are the resource's versions, the most mature
                  first.
                items:
                  description: APIResourceVersion is one version of a resource.
                  properties:
                    additionalPrinterColumns:
                      description: AdditionalPrinterColumns are the columns that kubectl
                        shows.
                      items:
                        description: CustomResourceColumnDefinition specifies a column
                          for server side printing.
                        properties:
                          description:
                            description: description is a human readable description
                              of this column.
                            type: string
                          format:
                            description: |-
                              format is an optional OpenAPI type definition for this column. The 'name' format is applied
                              to the primary identifier column to assist in clients identifying column is the resource name.
                              See https://github.com/OAI/OpenAPI-Specification/blob/master/versions/2.0.md#data-types for details.
                            type: string
                          jsonPath:
                            description: |-
                              jsonPath is a simple JSON path (i.e. with array notation) which is evaluated against
                              each custom resource to produce the value for this column.
                            type: string
                          name:
                            description: name is a human readable name for the column.
                            type: string
                          priority:
                            description: |-
                              priority is an integer defining the relative importance of this column compared to others. Lower
                              numbers are considered higher priority. Columns that may be omitted in limited space scenarios
                              should be given a priority greater than 0.
                            format: int32
                            type: integer
                          type:
                            description: |-
                              type is an OpenAPI type definition for this column.
                              See https://github.com/OAI/OpenAPI-Specification/blob/master/versions/2.0.md#data-types for details.
                            type: string
                        required:
                        - jsonPath
                        - name
                        - type
                        type: object
                      maxItems: 64
                      type: array
                      x-kubernetes-list-type: atomic
                    name:
                      description: Name is the version, such as "v1".
                      maxLength: 63
                      minLength: 1
                      type: string
                    schema:
                      description: Schema is the version's structural OpenAPI v3 schema.
                      type: object
                      x-kubernetes-map-type: atomic
                      x-kubernetes-preserve-unknown-fields: true
                    served:
                      description: Served says whether objects can be read and written
                        in this version.
                      type: boolean
                    storage:
                      description: |-
                        Storage marks the one version in which objects are stored. If the target
                        does not serve that one, it marks the most mature version that it serves.
                      type: boolean
                    subresources:
                      description: Subresources says whether the version has status
                        and scale.
                      properties:
                        scale:
                          description: scale indicates the custom resource should
                            serve a `/scale` subresource that returns an `autoscaling/v1`
                            Scale object.
                          properties:
                            labelSelectorPath:
                              description: |-
                                labelSelectorPath defines the JSON path inside of a custom resource that corresponds to Scale `status.selector`.
                                Only JSON paths without the array notation are allowed.
                                Must be a JSON Path under `.status` or `.spec`.
                                Must be set to work with HorizontalPodAutoscaler.
                                The field pointed by this JSON path must be a string field (not a complex selector struct)
                                which contains a serialized label selector in string form.
                                More info: https://kubernetes.io/docs/tasks/access-kubernetes-api/custom-resources/custom-resource-definitions#scale-subresource
                                If there is no value under the given path in the custom resource, the `status.selector` value in the `/scale`
                                subresource will default to the empty string.
                              type: string
                            specReplicasPath:
                              description: |-
                                specReplicasPath defines the JSON path inside of a custom resource that corresponds to Scale `spec.replicas`.
                                Only JSON paths without the array notation are allowed.
                                Must be a JSON Path under `.spec`.
                                If there is no value under the given path in the custom resource, the `/scale` subresource will return an error on GET.
                              type: string
                            statusReplicasPath:
                              description: |-
                                statusReplicasPath defines the JSON path inside of a custom resource that corresponds to Scale `status.replicas`.
                                Only JSON paths without the array notation are allowed.
                                Must be a JSON Path under `.status`.
                                If there is no value under the given path in the custom resource, the `status.replicas` value in the `/scale` subresource
                                will default to 0.
                              type: string
                          required:
                          - specReplicasPath
                          - statusReplicasPath
                          type: object
                        status:
                          description: |-
                            status indicates the custom resource should serve a `/status` subresource.
                            When enabled:
                            1. requests to the custom resource primary endpoint ignore changes to the `status` stanza of the object.
                            2. requests to the custom resource `/status` subresource ignore changes to anything other than the `status` stanza of the object.
                          type: object
                      type: object
                  required:
                  - name
                  - schema
                  - served
                  - storage
                  type: object
                maxItems: 64
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
            required:
            - names
            - scope
            - versions
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}

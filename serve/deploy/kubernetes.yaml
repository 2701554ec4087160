# Build and push the image, put its name below, and then:
#
#   kubectl create secret generic tubular --from-literal=token=$(openssl rand -hex 16)
#   kubectl apply -f kubernetes.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tubular
spec:
  # The autoscaler sets the number of replicas.
  selector:
    matchLabels:
      app.kubernetes.io/name: tubular
  strategy:
    rollingUpdate:
      maxUnavailable: 0
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tubular
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # The pause before SIGTERM, and the longest that a request can take.
      terminationGracePeriodSeconds: 500
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: tubular
      containers:
        - name: tubular
          image: registry.example.org/tubular:1
          # To serve your own models, mount them at /models or add them to the image.
          args: ["serve", "--addr", ":8080", "--models", "/models"]
          env:
            - name: TUBULAR_TOKEN
              valueFrom:
                secretKeyRef:
                  name: tubular
                  key: token
            # Leaves room under the memory limit for ONNX Runtime, which Go does not count.
            - name: GOMEMLIMIT
              value: 2GiB
          ports:
            - name: http
              containerPort: 8080
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 20
            timeoutSeconds: 10
          lifecycle:
            # Requests go on arriving until every node has learned that the pod is ending.
            preStop:
              exec:
                command: ["sleep", "10"]
          resources:
            requests: {cpu: "1", memory: 1Gi}
            limits: {cpu: "2", memory: 3Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
---
apiVersion: v1
kind: Service
metadata:
  name: tubular
spec:
  selector:
    app.kubernetes.io/name: tubular
  ports:
    - name: http
      port: 80
      targetPort: http
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: tubular
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: tubular
  minReplicas: 2
  maxReplicas: 10
  metrics:
    - type: Resource
      resource:
        name: cpu
        target:
          type: Utilization
          averageUtilization: 80
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tubular
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: tubular

# Two servers on your PostgreSQL. Push an image of deploy/Dockerfile, name it under `image`, and make the secret first:
#   kubectl create secret generic fanfold --from-env-file=fanfold.env
# That file sets FANFOLD_DATABASE_URL and FANFOLD_ADMIN_PASSWORD, and any other variable of the server.
# If PostgreSQL's certificate comes from an authority of your own, end that URL with ?sslrootcert=/etc/fanfold/ca.crt, and:
#   kubectl create configmap fanfold-database --from-file=ca.crt
# Workers in the same Kubernetes namespace connect to http://fanfold:7420.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: fanfold
spec:
  serviceName: fanfold
  replicas: 2
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app.kubernetes.io/name: fanfold }
  template:
    metadata:
      labels: { app.kubernetes.io/name: fanfold }
    spec:
      automountServiceAccountToken: false
      # Otherwise the Service below would add FANFOLD_ variables of its own.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: fanfold }
      containers:
        - name: fanfold
          image: fanfold:0.1.0
          ports:
            - { name: http, containerPort: 7420 }
          envFrom:
            - secretRef: { name: fanfold }
          env:
            # Named, so that a pod does not start without it and fall back to a SQLite of its own.
            - name: FANFOLD_DATABASE_URL
              valueFrom:
                secretKeyRef: { name: fanfold, key: FANFOLD_DATABASE_URL }
            - name: POD_IP
              valueFrom:
                fieldRef: { fieldPath: status.podIP }
            # On an IPv6 network, write [$(POD_IP)] here and set FANFOLD_LISTEN to [::]:7420.
            - { name: FANFOLD_ADVERTISE, value: "http://$(POD_IP):7420" }
            - { name: FANFOLD_LOG_FORMAT, value: json }
          # Migrations run before the server answers.
          startupProbe:
            httpGet: { path: /livez, port: http }
            periodSeconds: 2
            failureThreshold: 300
          livenessProbe:
            httpGet: { path: /livez, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
          resources:
            requests: { cpu: 500m, memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: index, mountPath: /var/lib/fanfold }
            - { name: database-authority, mountPath: /etc/fanfold, readOnly: true }
      volumes:
        - name: database-authority
          configMap: { name: fanfold-database, optional: true }
  # The search index can be rebuilt. It is kept so that a restart need not do that.
  volumeClaimTemplates:
    - metadata:
        name: index
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 10Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: fanfold
spec:
  selector: { app.kubernetes.io/name: fanfold }
  ports:
    - { name: http, port: 7420, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: fanfold
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: fanfold }

"""Sessions with secrets, model-written from how tools print them and without sight of the rules.

Each function writes to a Transcript. CASES return strings that must go, HARMLESS those that stay.
"""

import base64
import json
import string
import textwrap
import uuid
from urllib.parse import quote

CASES, HARMLESS = [], []
LOW, UP, DIG = string.ascii_lowercase, string.ascii_uppercase, string.digits
B62 = LOW + UP + DIG
WORDS = """maple tiger harbor winter copper falcon meadow rocket pepper violet thunder biscuit
    marble otter lantern cactus walnut summer dragon pickle monkey sunset coffee badger""".split()


def case(function):
    CASES.append(function)
    return function


def harmless(function):
    HARMLESS.append(function)
    return function


# Values


def chars(rng, n, alphabet=B62):
    return "".join(rng.choices(alphabet, k=n))


def hexa(rng, n):
    return chars(rng, n, "0123456789abcdef")


def urlsafe(rng, n):
    return chars(rng, n, B62 + "-_")


def enc(data):
    return base64.b64encode(data.encode() if isinstance(data, str) else data).decode()


def b64(rng, size):
    return enc(rng.randbytes(size))


def guid(rng):
    return str(uuid.UUID(int=rng.getrandbits(128), version=4))


def pre(pieces):
    return pieces.replace(" ", "")


def strong(rng, n=18, symbols="!#%&*+-=?@^_"):
    """What a password manager makes."""
    some = [rng.choice(kind) for kind in (LOW, UP, DIG, symbols, symbols)]
    some += rng.choices(B62 + symbols, k=n - 6)
    rng.shuffle(some)
    return rng.choice(B62) + "".join(some)


def human(rng, ends=("", "!", "!", "#")):
    """What a person makes up."""
    one, two = rng.sample(WORDS, 2)
    year, number = rng.randint(1985, 2025), rng.randint(10, 99)
    leet = one.title().translate(str.maketrans("aeio", "4310"))
    forms = f"{one.title()}{year}", f"{one}{two}{number}", f"{leet}_{two}{number % 10}"
    return rng.choice((*forms, f"{one.title()}{two.title()}{number}")) + rng.choice(ends)


def plain(rng):
    return human(rng, ("",))


def phrase(rng, n=4, between="-"):
    return between.join(rng.sample(WORDS, n))


def jwt(rng, size=43, **claims):
    head = {"alg": "HS256" if size == 43 else "RS256", "typ": "JWT"}
    claims = {"sub": guid(rng), "exp": rng.randint(1_800_000_000, 1_900_000_000), **claims}
    parts = (json.dumps(part, separators=(",", ":")).encode() for part in (head, claims))
    parts = (base64.urlsafe_b64encode(part).decode().rstrip("=") for part in parts)
    return ".".join((*parts, urlsafe(rng, size)))


def pem(rng, kind="", size=1190, width=64):
    head = b"openssh-key-v1\0" if kind == "OPENSSH " else b"\x30\x82\x04\xa4\x02\x01\x00"
    lines = textwrap.wrap(enc(head + rng.randbytes(size)), width)
    label = kind + "PRIVATE" + " KEY-----"
    return "\n".join(("-----BEGIN " + label, *lines, "-----END " + label, "")), lines[1:-1]


def aws_id(rng, start="AK IA"):
    return pre(start) + chars(rng, 16, UP + "234567")


def github(rng, kind="p"):
    return "gh" + kind + "_" + chars(rng, 36)


def entra(rng):
    return chars(rng, 3) + "8Q" + "~" + chars(rng, 34, B62 + "-_.~")


def vault(rng):
    return pre("hv s.") + "CAESI" + urlsafe(rng, 90)


# Tools


def text(value):
    if isinstance(value, str):
        return textwrap.dedent(value).strip("\n").rstrip()
    return json.dumps(value, indent=2)


def sh(t, command, output=""):
    t.tool("Bash", {"command": text(command)}, text(output))


def numbered(content, mark="\t", start=1):
    return "\n".join(f"{n:>6}{mark}{row}" for n, row in enumerate(content.splitlines(), start))


def full(path):
    return path.replace("~", "/home/dev") if path[0] in "~/" else f"/home/dev/shop/{path}"


def read(t, path, content):
    t.tool("Read", {"file_path": full(path)}, numbered(text(content), "\t→"[len(path) % 2]))


def grep(t, pattern, output):
    t.tool("Grep", {"pattern": pattern, "output_mode": "content", "-n": True}, text(output))


def edit(t, path, old, new):
    given = {"file_path": full(path), "old_string": old, "new_string": new}
    result = f"The file {full(path)} has been updated. Here's the result of running `cat -n` on "
    t.tool("Edit", given, result + "a snippet of the edited file:\n" + numbered(new, "→", 14))


def write(t, path, content):
    given = {"file_path": full(path), "content": text(content) + "\n"}
    t.tool("Write", given, f"File created successfully at: {full(path)}")


def table(style, *rows):
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=False)]
    cells = [[str(cell).ljust(w) for cell, w in zip(row, widths, strict=False)] for row in rows]
    if style == "psql":
        head, *body = [" " + " | ".join(row).rstrip() for row in cells]
        head = " " + " | ".join(cell.center(w) for cell, w in zip(rows[0], widths, strict=False))
        rule = "+".join("-" * (w + 2) for w in widths)
        return "\n".join((head, rule, *body, f"({len(body)} row{'s' * (len(body) > 1)})"))
    if style == "mysql":
        head, *body = ["| " + " | ".join(row) + " |" for row in cells]
        rule = "+" + "+".join("-" * (w + 2) for w in widths) + "+"
        return "\n".join((rule, head, rule, *body, rule))
    return "\n".join("    ".join(row).rstrip() for row in cells)


# Cloud CLIs


@case
def aws_create_access_key(t, rng):
    s = b64(rng, 30)
    t.user("Make an access key for the deploy user")
    key = {"UserName": "deploy", "AccessKeyId": aws_id(rng), "Status": "Active"}
    sh(
        t,
        "aws iam create-access-key --user-name deploy",
        {"AccessKey": key | {"SecretAccessKey": s}},
    )
    return [s]


@case
def aws_assume_role_as_text(t, rng):
    s, token = b64(rng, 30), "IQoJb3JpZ2luX2Vj" + b64(rng, 420)
    sh(
        t,
        "aws sts assume-role --role-arn $ROLE --role-session-name ci --output text",
        f"CREDENTIALS\t{aws_id(rng, 'AS IA')}\t2025-06-01T12:00:00+00:00\t{s}\t{token}",
    )
    return [s, token]


@case
def aws_configure_set(t, rng):
    s = b64(rng, 30)
    sh(t, f"aws configure set aws_secret_access_key {s} --profile staging")
    t.assistant("The staging profile is set up.")
    return [s]


@case
def aws_secrets_manager_nested_json(t, rng):
    s = strong(rng, 28)
    inner = json.dumps({"username": "app", "password": s}, separators=(",", ":"))
    sh(
        t,
        "aws secretsmanager get-secret-value --secret-id prod/db",
        {"Name": "prod/db", "VersionId": guid(rng), "SecretString": inner},
    )
    return [s]


@case
def aws_ssm_secure_string(t, rng):
    s = human(rng)
    found = {"Name": "/prod/smtp/password", "Type": "SecureString", "Value": s, "Version": 3}
    sh(
        t,
        "aws ssm get-parameter --name /prod/smtp/password --with-decryption",
        {"Parameter": found},
    )
    return [s]


@case
def aws_rds_master_password_flag(t, rng):
    s = strong(rng, 20, "!#%^*-_")
    sh(
        t,
        "aws rds modify-db-instance --db-instance-identifier shop \\\n"
        f"  --master-user-password '{s}' --apply-immediately",
        {"DBInstance": {"PendingModifiedValues": {"MasterUserPassword": "****"}}},
    )
    return [s]


@case
def gcloud_print_access_token(t, rng):
    s = pre("ya 29.") + "a0Af" + urlsafe(rng, 200)
    sh(t, "gcloud auth print-access-token", s)
    return [s]


@case
def gcloud_secret_version_access(t, rng):
    s = strong(rng, 24)
    t.user("Why does the Cloud Run service fail to reach the database?")
    sh(t, "gcloud secrets versions access latest --secret=db-password", s)
    return [s]


@case
def gcloud_api_key_string(t, rng):
    s = pre("AI za Sy") + urlsafe(rng, 33)
    sh(t, f"gcloud services api-keys get-key-string {guid(rng)}", f"keyString: {s}")
    return [s]


@case
def az_service_principal(t, rng):
    s = entra(rng)
    sh(
        t,
        "az ad sp create-for-rbac --name ci",
        {"appId": guid(rng), "displayName": "ci", "password": s, "tenant": guid(rng)},
    )
    return [s]


@case
def az_storage_keys_table(t, rng):
    a, b = b64(rng, 64), b64(rng, 64)
    sh(
        t,
        "az storage account keys list -n shopassets -o table",
        table(
            "plain",
            ("KeyName", "Permissions", "Value"),
            ("-------", "-" * 11, "-" * 88),
            ("key1", "FULL", a),
            ("key2", "FULL", b),
        ),
    )
    return [a, b]


@case
def az_cognitive_keys(t, rng):
    a, b = hexa(rng, 32), hexa(rng, 32)
    sh(t, "az cognitiveservices account keys list -n vision -g prod", {"key1": a, "key2": b})
    return [a, b]


@case
def doctl_database_users(t, rng):
    a, b = (pre("AV NS_") + urlsafe(rng, 19) for _ in "ab")
    sh(
        t,
        f"doctl databases user list {guid(rng)}",
        table(
            "plain", ("Name", "Role", "Password"), ("doadmin", "primary", a), ("app", "normal", b)
        ),
    )
    return [a, b]


@case
def doctl_auth_init(t, rng):
    s = pre("do p_v1_") + hexa(rng, 64)
    sh(t, f"doctl auth init -t {s}", "Using token for context default\n\nValidating token... OK")
    return [s]


@case
def heroku_config(t, rng):
    a, b, c = hexa(rng, 64), hexa(rng, 128), guid(rng)
    sh(
        t,
        "heroku config -a shop",
        f"""
        === shop Config Vars

        DATABASE_URL:       postgres://u{hexa(rng, 12)}:{a}@db.example.com:5432/d8k2
        RAILS_ENV:          production
        SECRET_KEY_BASE:    {b}
        POSTMARK_API_TOKEN: {c}""",
    )
    return [a, b, c]


@case
def heroku_auth_token(t, rng):
    s = guid(rng)
    sh(
        t,
        "heroku auth:token",
        " ›   Warning: token will expire 07/01/2025\n"
        f" ›   Use heroku authorizations:create to generate a long-term token\n{s}",
    )
    return [s]


@case
def vercel_env_add_from_pipe(t, rng):
    a, b = b64(rng, 32), chars(rng, 24)
    sh(
        t,
        f'echo "{a}" | vercel env add NEXTAUTH_SECRET production --token {b}',
        "Added Environment Variable NEXTAUTH_SECRET to Project shop [212ms]",
    )
    return [a, b]


@case
def fly_deploy_token(t, rng):
    s = pre("fm 2_") + "lJPE" + b64(rng, 330)
    sh(t, "fly tokens create deploy -x 720h", pre("Fly V1") + " " + s)
    return [s]


# Kubernetes and Docker


@case
def kubectl_secret_yaml(t, rng):
    a, b = enc(human(rng)), enc(chars(rng, 32))
    sh(
        t,
        "kubectl get secret shop -o yaml",
        f"""
        apiVersion: v1
        data:
          db-pass: {a}
          signing: {b}
        kind: Secret
        metadata:
          name: shop
        type: Opaque""",
    )
    return [a, b]


@case
def kubectl_argocd_admin_decoded(t, rng):
    s = chars(rng, 16)
    sh(
        t,
        "kubectl -n argocd get secret argocd-initial-admin-secret "
        "-o jsonpath='{.data.password}' | base64 -d",
        s,
    )
    t.assistant(f"Log in at https://argocd.example.com as `admin` with `{s}`.")
    return [s]


@case
def kubectl_from_literal(t, rng):
    s = strong(rng)
    sh(
        t,
        "kubectl create secret generic db --from-literal=username=app "
        f"--from-literal=password='{s}'",
        "secret/db created",
    )
    return [s]


@case
def kubeconfig_users(t, rng):
    a, b = enc(pem(rng, "EC ", 114)[0]), hexa(rng, 64)
    read(
        t,
        "~/.kube/config",
        f"""
        users:
        - name: default
          user:
            client-key-data: {a}
        - name: staging
          user:
            token: {b}""",
    )
    return [a, b]


@case
def deployment_env_name_value(t, rng):
    s = human(rng)
    read(
        t,
        "k8s/deployment.yaml",
        f"""
        containers:
          - name: api
            env:
              - name: DB_HOST
                value: postgres
              - name: DB_PASSWORD
                value: "{s}"
            image: registry.example.com/api:1.4""",
    )
    return [s]


@case
def kubectl_describe_pod(t, rng):
    a, b = chars(rng, 20), hexa(rng, 32)
    sh(
        t,
        "kubectl describe pod worker-0",
        f"""
        Restart Count:  4
        Environment:
          RABBITMQ_DEFAULT_USER:  worker
          RABBITMQ_DEFAULT_PASS:  {a}
          DD_API_KEY:             {b}""",
    )
    return [a, b]


@case
def kubeadm_join_command(t, rng):
    s = chars(rng, 6, LOW + DIG) + "." + chars(rng, 16, LOW + DIG)
    sh(
        t,
        "kubeadm token create --print-join-command",
        "kubeadm join cp.example.com:6443 "
        f"--token {s} --discovery-token-ca-cert-hash sha256:{hexa(rng, 64)}",
    )
    return [s]


@case
def kubectl_create_token(t, rng):
    s = jwt(rng, 342, iss="https://kubernetes.default.svc")
    sh(t, "kubectl -n kubernetes-dashboard create token admin-user", s)
    return [s]


@case
def k3s_node_token(t, rng):
    s = hexa(rng, 32)
    sh(t, "sudo cat /var/lib/rancher/k3s/server/node-token", f"K10{hexa(rng, 64)}::server:{s}")
    return [s]


@case
def helm_set_passwords(t, rng):
    a, b = plain(rng), chars(rng, 16)
    sh(
        t,
        f"helm install pg bitnami/postgresql --set auth.postgresPassword={a},"
        f"auth.replicationPassword={b},architecture=replication",
        "STATUS: deployed",
    )
    return [a, b]


@case
def secret_manifest_string_data(t, rng):
    a, b = strong(rng), guid(rng)
    write(
        t,
        "k8s/secret.yaml",
        f"""
        apiVersion: v1
        kind: Secret
        metadata:
          name: integrations
        stringData:
          smtp: '{a}'
          opsgenie-key: {b}""",
    )
    return [a, b]


@case
def docker_config_auths(t, rng):
    s = enc("deploy:" + chars(rng, 24))
    read(t, "~/.docker/config.json", {"auths": {"registry.example.com": {"auth": s}}})
    return [s]


@case
def docker_login_short_flag(t, rng):
    s = human(rng)
    sh(
        t,
        f"docker login registry.example.com -u deploy -p '{s}'",
        "WARNING! Using --password via the CLI is insecure. Use --password-stdin.\nLogin Succeeded",
    )
    return [s]


@case
def docker_login_stdin(t, rng):
    s = pre("dck r_pat_") + urlsafe(rng, 27)
    sh(t, f"echo {s} | docker login -u shopbot --password-stdin", "Login Succeeded")
    return [s]


@case
def docker_inspect_env(t, rng):
    a, b = strong(rng), chars(rng, 40)
    sh(
        t,
        "docker inspect -f '{{json .Config.Env}}' minio",
        json.dumps(
            [
                "MINIO_ROOT_USER=admin",
                f"MINIO_ROOT_PASSWORD={a}",
                f"AUDIT_AUTH_TOKEN={b}",
                "TZ=UTC",
            ],
            separators=(",", ":"),
        ),
    )
    return [a, b]


@case
def compose_redis_command(t, rng):
    a, b = chars(rng, 24), human(rng)
    read(
        t,
        "docker-compose.prod.yml",
        f"""
        services:
          cache:
            command: ["redis-server", "--requirepass", "{a}"]
          graph:
            environment:
              - NEO4J_AUTH=neo4j/{b}""",
    )
    return [a, b]


@case
def dockerfile_chpasswd(t, rng):
    a, b = human(rng), guid(rng)
    read(
        t,
        "Dockerfile",
        f"""
        FROM debian:12
        RUN echo 'root:{a}' | chpasswd
        ENV NPM_TOKEN {b}
        RUN npm ci""",
    )
    return [a, b]


@case
def docker_swarm_join_token(t, rng):
    s = f"{pre('SWM TKN')}-1-{chars(rng, 50, LOW + DIG)}-{chars(rng, 25, LOW + DIG)}"
    sh(
        t,
        "docker swarm join-token worker",
        "To add a worker to this swarm, run the following "
        f"command:\n\n    docker swarm join --token {s} swarm.example.com:2377",
    )
    return [s]


# Terraform and Vault


@case
def tfvars_file(t, rng):
    a, b = strong(rng), chars(rng, 64)
    read(
        t,
        "infra/prod.tfvars",
        f"""
        region       = "eu-west-1"
        db_password  = "{a}"
        hcloud_token = "{b}"
        node_count   = 3""",
    )
    return [a, b]


@case
def tfstate_random_password(t, rng):
    s = strong(rng, 24, "!#$%*()-_=+[]{}:?")
    made = {"id": "none", "length": 24, "result": s, "special": True}
    read(
        t,
        "infra/terraform.tfstate",
        {
            "resources": [
                {"type": "random_password", "name": "db", "instances": [{"attributes": made}]}
            ]
        },
    )
    return [s]


@case
def terraform_output_json(t, rng):
    s = chars(rng, 32)
    sh(
        t,
        "terraform output -json",
        {"redis_auth_token": {"sensitive": True, "type": "string", "value": s}},
    )
    return [s]


@case
def terraform_output_raw(t, rng):
    s = strong(rng, 20)
    sh(t, "terraform output -raw grafana_admin_password", s)
    return [s]


@case
def terraform_plan_change(t, rng):
    a, b = hexa(rng, 40), hexa(rng, 40)
    sh(
        t,
        "terraform plan -no-color",
        f"""
        ~ environment {{
            ~ variables = {{
                ~ "WEBHOOK_SECRET" = "{a}" -> "{b}"
              }}
          }}
        Plan: 0 to add, 1 to change, 0 to destroy.""",
    )
    return [a, b]


@case
def terraform_variable_default(t, rng):
    s = human(rng)
    read(
        t,
        "infra/variables.tf",
        f"""
        variable "admin_password" {{
          description = "Administrator login of the VM"
          type        = string
          default     = "{s}"
        }}""",
    )
    return [s]


@case
def terraform_cloud_credentials(t, rng):
    s = chars(rng, 14) + pre(".atl asv1.") + chars(rng, 67)
    read(t, "~/.terraformrc", f'credentials "tfe.example.com" {{\n  token = "{s}"\n}}')
    return [s]


@case
def terraform_var_flags(t, rng):
    a, b = urlsafe(rng, 40), plain(rng)
    sh(
        t,
        f'TF_VAR_cloudflare_api_token={a} terraform apply -var="db_pass={b}" -auto-approve',
        "Apply complete! Resources: 2 added, 0 changed, 0 destroyed.",
    )
    return [a, b]


@case
def terraform_proxmox_provider(t, rng):
    s = guid(rng)
    edit(t, "infra/main.tf", "  api_token = var.token", f'  api_token = "terraform@pve!ci={s}"')
    return [s]


@case
def vault_operator_init(t, rng):
    keys, root = [b64(rng, 33) for _ in range(5)], pre("hv s.") + chars(rng, 24)
    rows = "\n".join(f"Unseal Key {n}: {key}" for n, key in enumerate(keys, 1))
    sh(t, "vault operator init", f"{rows}\n\nInitial Root Token: {root}\n\nVault initialized")
    return [*keys, root]


@case
def vault_operator_unseal(t, rng):
    s = b64(rng, 33)
    sh(t, f"vault operator unseal {s}", "Sealed             true\nUnseal Progress    1/3")
    return [s]


@case
def vault_kv_get_table(t, rng):
    a, b = chars(rng, 32), human(rng)
    sh(
        t,
        "vault kv get secret/shop",
        "====== Data ======\n"
        + table(
            "plain",
            ("Key", "Value"),
            ("---", "-----"),
            ("api_key", a),
            ("password", b),
            ("username", "shop"),
        ),
    )
    return [a, b]


@case
def vault_kv_put(t, rng):
    s = strong(rng)
    sh(t, f"vault kv put secret/mail user=mailer pass='{s}'", "version    2")
    return [s]


@case
def vault_approle_secret_id(t, rng):
    s = guid(rng)
    sh(
        t,
        "vault write -f auth/approle/role/ci/secret-id",
        table(
            "plain",
            ("Key", "Value"),
            ("---", "-----"),
            ("secret_id", s),
            ("secret_id_accessor", guid(rng)),
            ("secret_id_ttl", "24h"),
        ),
    )
    return [s]


@case
def vault_login(t, rng):
    s = vault(rng)
    sh(t, f"vault login {s}", f"Success! You are now authenticated.\n\ntoken             {s}")
    return [s]


@case
def vault_dynamic_database_login(t, rng):
    s = chars(rng, 4) + "-" + chars(rng, 15)
    sh(
        t,
        "vault read -format=json database/creds/readonly",
        {"lease_duration": 3600, "data": {"password": s, "username": "v-token-readonly-1718"}},
    )
    return [s]


@case
def consul_acl_bootstrap(t, rng):
    s = guid(rng)
    sh(
        t,
        "consul acl bootstrap",
        f"""
        AccessorID:       {guid(rng)}
        SecretID:         {s}
        Description:      Bootstrap Token (Global Management)""",
    )
    return [s]


@case
def pulumi_secret_config(t, rng):
    s = strong(rng)
    sh(t, f"pulumi config set --secret dbPassword '{s}'")
    t.assistant("Stored, encrypted, in Pulumi.prod.yaml.")
    return [s]


# Dotfiles and credential files


@case
def dotenv_of_a_web_app(t, rng):
    a, b = pre("sk _li ve_") + "51" + chars(rng, 97), pre("wh sec_") + chars(rng, 32)
    c, d = b64(rng, 32), human(rng)
    read(
        t,
        ".env",
        f"APP_ENV=production\nAPP_KEY=base64:{c}\nSTRIPE_SECRET={a}\n"
        f"STRIPE_WEBHOOK={b}\n# old one\n# MAIL_PASSWORD={d}\nMAIL_PORT=587",
    )
    return [a, b, c, d]


@case
def aws_credentials_file(t, rng):
    s = b64(rng, 30)
    read(
        t,
        "~/.aws/credentials",
        f"[default]\naws_access_key_id = {aws_id(rng)}\naws_secret_access_key = {s}",
    )
    return [s]


@case
def netrc_file(t, rng):
    a, b = hexa(rng, 40), human(rng)
    read(
        t,
        "~/.netrc",
        f"machine api.example.com\n  login user\n  password {a}\n"
        f"machine ftp.example.com login upload password {b}",
    )
    return [a, b]


@case
def pgpass_file(t, rng):
    a, b = human(rng), strong(rng)
    sh(t, "cat ~/.pgpass", f"db.example.com:5432:shop:app:{a}\nlocalhost:*:*:postgres:{b}")
    return [a, b]


@case
def npmrc_file(t, rng):
    a, b = pre("np m_") + chars(rng, 36), enc("ci:" + human(rng))
    read(t, "~/.npmrc", f"//npm.example.com/:_authToken={a}\n//nexus.example.com/npm/:_auth={b}")
    return [a, b]


@case
def pypirc_file(t, rng):
    s = pre("py pi- AgEI") + urlsafe(rng, 170)
    write(t, "~/.pypirc", f"[pypi]\nusername = __token__\npassword = {s}")
    return [s]


@case
def git_credentials_file(t, rng):
    a, b = hexa(rng, 40), quote(strong(rng), safe="")
    sh(
        t,
        "cat ~/.git-credentials",
        f"https://{a}@git.example.com\nhttps://dev%40example.com:{b}@code.example.com",
    )
    return [a, b]


@case
def ssh_private_key(t, rng):
    key, lines = pem(rng, "OPENSSH ", 270, 70)
    read(t, "~/.ssh/id_ed25519", key)
    return lines


@case
def private_key_cut_short(t, rng):
    key, lines = pem(rng, "RSA ")
    sh(t, "head -6 certs/server.key", "\n".join(key.splitlines()[:6]))
    return lines[:4]


@case
def gcp_service_account_file(t, rng):
    key, lines = pem(rng)
    read(
        t,
        "sa.json",
        {
            "type": "service_account",
            "private_key_id": hexa(rng, 40),
            "private_key": key,
            "client_email": "ci@example.com",
        },
    )
    return lines


@case
def shell_rc_exports(t, rng):
    a, b = pre("sk -a nt- api03-") + urlsafe(rng, 93) + "AA", chars(rng, 32)
    grep(
        t,
        "KEY",
        f'/home/dev/.zshrc:88:export ANTHROPIC_API_KEY="{a}"\n'
        f"/home/dev/.config/fish/config.fish:12:set -gx MISTRAL_API_KEY {b}",
    )
    return [a, b]


@case
def wireguard_config(t, rng):
    a, b = b64(rng, 32), b64(rng, 32)
    read(
        t,
        "/etc/wireguard/wg0.conf",
        f"[Interface]\nPrivateKey = {a}\n\n[Peer]\n"
        f"PublicKey = {b64(rng, 32)}\nPresharedKey = {b}\nEndpoint = vpn.example.com:51820",
    )
    return [a, b]


@case
def maven_settings(t, rng):
    s = strong(rng, 16, "!#%*-_@")
    read(
        t,
        "~/.m2/settings.xml",
        f"""
        <server>
          <id>releases</id>
          <username>deployer</username>
          <password>{s}</password>
        </server>""",
    )
    return [s]


@case
def rails_master_key(t, rng):
    s = hexa(rng, 32)
    t.user("The deploy says that it can't decrypt the credentials")
    read(t, "config/master.key", s)
    return [s]


@case
def wifi_passphrase(t, rng):
    s = phrase(rng, 3, " ")
    read(
        t,
        "/etc/wpa_supplicant/wpa_supplicant.conf",
        f'network={{\n    ssid="office"\n    psk="{s}"\n}}',
    )
    return [s]


@case
def msmtp_app_password(t, rng):
    s = chars(rng, 16, LOW)
    read(
        t,
        "~/.msmtprc",
        f"host           smtp.example.com\nuser           alerts@example.com\n"
        f"password       {s}\ntls            on",
    )
    return [s]


@case
def age_identity(t, rng):
    s = pre("AGE- SECRET- KEY- 1") + chars(rng, 58, "QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L")
    sh(t, "age-keygen", f"# created: 2025-05-02T10:11:12Z\n{s}")
    return [s]


@case
def rclone_config(t, rng):
    a, b = "K005" + chars(rng, 27, B62 + "+/"), "1/" + "/0g" + urlsafe(rng, 98)
    token = json.dumps({"token_type": "Bearer", "refresh_token": b}, separators=(",", ":"))
    sh(
        t,
        "rclone config show",
        f"[backup]\ntype = b2\naccount = 005{hexa(rng, 22)}\nkey = {a}\n\n"
        f"[drive]\ntype = drive\ntoken = {token}",
    )
    return [a, b]


# Databases


@case
def psql_api_keys_table(t, rng):
    keys = [chars(rng, 32) for _ in range(3)]
    rows = zip((1, 2, 3), ("billing", "mobile", "partner"), keys, "ttf", strict=False)
    sh(
        t,
        "psql shop -c 'select * from clients'",
        table("psql", ("id", "name", "api_key", "active"), *rows),
    )
    return keys


@case
def psql_expanded_record(t, rng):
    a, b = hexa(rng, 40), chars(rng, 32, UP + "234567")
    sh(
        t,
        "psql shop -xc 'select * from accounts limit 1'",
        f"""
        -[ RECORD 1 ]+-----------------------------------------
        email        | ops@example.com
        access_token | {a}
        totp_secret  | {b}""",
    )
    return [a, b]


@case
def psql_create_role(t, rng):
    s = strong(rng, 20, "#%*+-_@")
    sh(t, f"psql -c \"CREATE ROLE reporting WITH LOGIN PASSWORD '{s}';\"", "CREATE ROLE")
    return [s]


@case
def pgpassword_prefix(t, rng):
    s = plain(rng)
    sh(t, f"PGPASSWORD={s} pg_dump -h db.example.com -U app shop > shop.sql")
    return [s]


@case
def libpq_keyword_string(t, rng):
    s = chars(rng, 20)
    sh(
        t,
        "psql -Atc 'select subconninfo from pg_subscription'",
        f"host=primary.example.com port=5432 user=replicator password={s} dbname=shop",
    )
    return [s]


@case
def mysql_attached_password(t, rng):
    s = plain(rng)
    sh(
        t,
        f"mysql -h db.example.com -uroot -p{s} -e 'show databases'",
        "mysql: [Warning] Using "
        "a password on the command line interface can be insecure.\nDatabase\nshop",
    )
    return [s]


@case
def mysql_plain_passwords_table(t, rng):
    a, b = human(rng), strong(rng, 12)
    sh(
        t,
        "mysql -t legacy -e 'select * from ftp_users'",
        table(
            "mysql",
            ("id", "login", "password", "home"),
            (1, "upload", a, "/srv/in"),
            (2, "backup", b, "/srv/bak"),
        ),
    )
    return [a, b]


@case
def mysql_identified_by(t, rng):
    s = human(rng)
    write(t, "db/init.sql", f"CREATE USER 'shop'@'%' IDENTIFIED BY '{s}';\nFLUSH PRIVILEGES;")
    return [s]


@case
def mysql_temporary_password_log(t, rng):
    s = strong(rng, 12, "!#%&*(),.;<>?")
    sh(
        t,
        "grep temporary /var/log/mysqld.log",
        "2025-03-04T09:12:44.1Z 6 [Note] [MY-010454] "
        f"[Server] A temporary password is generated for root@localhost: {s}",
    )
    return [s]


@case
def sqlite_settings_rows(t, rng):
    a, b = human(rng), hexa(rng, 32)
    sh(
        t,
        "sqlite3 app.db 'select * from settings'",
        f"1|site_name|Shop\n2|smtp_password|{a}\n3|weather_api_key|{b}\n4|theme|dark",
    )
    return [a, b]


@case
def sql_insert_with_columns(t, rng):
    s = hexa(rng, 48)
    write(
        t,
        "db/prod_clients.sql",
        f"INSERT INTO oauth_clients (name, client_secret, active)\nVALUES ('portal', '{s}', true);",
    )
    return [s]


@case
def mongodb_uri(t, rng):
    s = chars(rng, 16)
    sh(t, f'mongosh "mongodb+srv://app:{s}@cluster0.example.com/shop" --eval "db.stats().ok"', "1")
    return [s]


@case
def mongo_create_user(t, rng):
    s = human(rng)
    write(t, "init-mongo.js", f'db.createUser({{ user: "app", pwd: "{s}", roles: ["readWrite"] }})')
    return [s]


@case
def redis_cli_auth(t, rng):
    a, b = chars(rng, 32), hexa(rng, 32)
    sh(t, f"redis-cli -h cache.example.com -a {a} ping", "PONG")
    sh(t, "redis-cli -u rediss://:" + b + "@queue.example.com:6380 llen jobs", "12")
    return [a, b]


@case
def ado_connection_string(t, rng):
    s = strong(rng, 16, "!#%*@_")
    read(
        t,
        "appsettings.Production.json",
        {
            "ConnectionStrings": {
                "Default": "Server=sql.example.com;Database=shop;"
                f"User Id=sa;Password={s};Encrypt=True"
            }
        },
    )
    return [s]


@case
def oracle_sqlplus_login(t, rng):
    s = plain(rng)
    sh(t, f"sqlplus -s billing/{s}@//ora.example.com:1521/PROD @report.sql", "42 rows selected.")
    return [s]


@case
def sqlalchemy_url_with_raw_symbols(t, rng):
    s = rng.choice(WORDS).title() + "@" + chars(rng, 4, DIG) + "#" + rng.choice(WORDS)
    t.user(f"this won't connect: postgresql+psycopg://app:{s}@db.example.com/shop")
    t.assistant(f"The password `{s}` has an @ in it, which has to be percent-encoded.")
    return [s]


@case
def elasticsearch_reset_password(t, rng):
    s = chars(rng, 20, B62 + "*+-=_")
    sh(
        t,
        "bin/elasticsearch-reset-password -u elastic -b",
        f"Password for the [elastic] user successfully reset.\nNew value: {s}",
    )
    return [s]


# CI


@case
def workflow_with_inline_secrets(t, rng):
    a, b = guid(rng), hexa(rng, 40)
    read(
        t,
        ".github/workflows/ci.yml",
        f"""
        - uses: codecov/codecov-action@v4
          with:
            token: {a}
        - run: mvn sonar:sonar -Dsonar.login={b}""",
    )
    return [a, b]


@case
def gh_secret_set(t, rng):
    s = chars(rng, 40)
    sh(t, f'gh secret set DEPLOY_KEY --body "{s}"', "✓ Set Actions secret DEPLOY_KEY for org/shop")
    return [s]


@case
def gh_auth_status(t, rng):
    s = github(rng, "o")
    sh(t, "gh auth status -t", f"git.example.com\n  - Active account: true\n  - Token: {s}")
    return [s]


@case
def actions_log_env_group(t, rng):
    s, at = strong(rng), "deploy\tPublish\t2025-04-02T08:15:31.4410021Z"
    sh(
        t,
        "gh run view 8812 --log-failed",
        f"{at} env:\n{at}   NEXUS_USER: ci\n{at}   NEXUS_PASS: {s}\n{at} ##[endgroup]",
    )
    return [s]


@case
def actions_runner_registration(t, rng):
    s = "A" + chars(rng, 28, UP + "234567")
    sh(t, f"./config.sh --url https://git.example.com/org --token {s}", "√ Runner added")
    return [s]


@case
def gitlab_runner_config(t, rng):
    s = pre("gl rt-") + urlsafe(rng, 20)
    read(t, "/etc/gitlab-runner/config.toml", f'[[runners]]\n  name = "docker"\n  token = "{s}"')
    return [s]


@case
def gitlab_variables_api(t, rng):
    s = strong(rng)
    sh(
        t,
        "glab api projects/42/variables",
        json.dumps(
            [
                {"variable_type": "env_var", "key": "DEPLOY_PASSWORD", "value": s, "masked": False},
                {"variable_type": "env_var", "key": "REGION", "value": "eu", "masked": False},
            ]
        ),
    )
    return [s]


@case
def git_remote_with_token(t, rng):
    s = pre("gl pat-") + urlsafe(rng, 20)
    sh(t, "git remote -v", f"origin\thttps://oauth2:{s}@git.example.com/org/shop.git (fetch)")
    return [s]


@case
def jenkins_first_start_log(t, rng):
    s = hexa(rng, 32)
    sh(
        t,
        "docker logs jenkins",
        f"""
        Jenkins initial setup is required. An admin user has been created and a password generated.
        Please use the following password to proceed to installation:

        {s}

        This may also be found at: /var/jenkins_home/secrets/initialAdminPassword""",
    )
    return [s]


@case
def jenkins_agent_secret(t, rng):
    s = hexa(rng, 64)
    sh(
        t,
        "ps -o args= -C java",
        f"java -jar agent.jar -url https://ci.example.com/ -secret {s} -name builder",
    )
    return [s]


@case
def xtrace_sshpass(t, rng):
    s = human(rng)
    sh(
        t,
        "tail -3 build.log",
        f"+ cd dist\n+ sshpass -p '{s}' scp app.tgz ci@web.example.com:\n"
        "Host key verification failed.",
    )
    return [s]


@case
def gradle_signing_config(t, rng):
    a, b = human(rng), human(rng)
    read(
        t,
        "android/app/build.gradle",
        f"""
        release {{
            storeFile file("release.jks")
            storePassword "{a}"
            keyAlias "upload"
            keyPassword "{b}"
        }}""",
    )
    return [a, b]


@case
def keytool_and_openssl_passwords(t, rng):
    a, b = plain(rng), chars(rng, 14)
    sh(t, f"keytool -list -keystore release.jks -storepass {a}", "Your keystore contains 1 entry")
    sh(t, f"openssl pkcs12 -in signing.p12 -passin pass:{b} -noout")
    return [a, b]


@case
def notarytool_app_password(t, rng):
    s = "-".join(chars(rng, 4, LOW) for _ in range(4))
    sh(
        t,
        f"xcrun notarytool submit App.zip --apple-id ci@example.com --password {s} --wait",
        "status: Accepted",
    )
    return [s]


@case
def slack_webhook_in_pipeline(t, rng):
    s = chars(rng, 24)
    hook = f"https://hooks.example.com/services/T0{chars(rng, 8, UP)}/B0{chars(rng, 8, UP)}/{s}"
    edit(t, ".gitlab-ci.yml", "variables:", f"variables:\n  SLACK_WEBHOOK_URL: {hook}")
    return [s]


@case
def azure_pipelines_extra_header(t, rng):
    s = enc(":" + chars(rng, 52, LOW + "234567"))
    sh(
        t,
        "grep extraheader logs/checkout.txt",
        f'##[command]git -c http.extraheader="AUTHORIZATION: basic {s}" fetch --force origin',
    )
    return [s]


@case
def ansible_verbose_and_inventory(t, rng):
    a, b = plain(rng), strong(rng)
    read(t, "inventory.ini", f"[web]\nweb.example.com ansible_user=ops ansible_ssh_pass={a}")
    sh(t, "ansible-playbook debug.yml", f'ok: [web] => {{\n    "vault_db_password": "{b}"\n}}')
    return [a, b]


@case
def git_diff_removes_a_key(t, rng):
    s = hexa(rng, 40)
    sh(
        t,
        "git diff .circleci/config.yml",
        f"""
        @@ -8,3 +8,2 @@ jobs:
             environment:
        -      WANDB_API_KEY: {s}
               PYTHONUNBUFFERED: 1""",
    )
    return [s]


# Source code


@case
def django_secret_key(t, rng):
    s = chars(rng, 50, LOW + DIG + "!@#$%^&*(-_=+)")
    read(t, "shop/settings.py", f"DEBUG = False\nSECRET_KEY = '{s}'\nALLOWED_HOSTS = ['*']")
    return [s]


@case
def python_getenv_default(t, rng):
    s = chars(rng, 32)
    edit(
        t,
        "client.py",
        f'KEY = os.getenv("SEARCH_API_KEY", "{s}")',
        'KEY = os.environ["SEARCH_API_KEY"]',
    )
    return [s]


@case
def python_smtp_login(t, rng):
    s = human(rng)
    read(
        t,
        "notify.py",
        f"""
        with smtplib.SMTP("smtp.example.com", 587) as server:
            server.starttls()
            server.login("alerts@example.com", "{s}")""",
    )
    return [s]


@case
def python_requests_auth_tuple(t, rng):
    s = strong(rng, 14)
    write(t, "sync.py", f'r = requests.get("https://erp.example.com/v1", auth=("sync", "{s}"))')
    return [s]


@case
def python_openai_client(t, rng):
    s = pre("sk -pr oj-") + urlsafe(rng, 74) + pre("T3Bl bkFJ") + urlsafe(rng, 74)
    grep(t, r"OpenAI\(", f'scripts/embed.py:9:client = OpenAI(api_key="{s}")')
    return [s]


@case
def notebook_hugging_face_login(t, rng):
    s = pre("h f_") + chars(rng, 34, LOW + UP)
    read(t, "train.ipynb", {"cells": [{"cell_type": "code", "source": [f'login("{s}")\n']}]})
    return [s]


@case
def javascript_fallback_secret(t, rng):
    s = phrase(rng, 3) + f"-{rng.randint(2019, 2025)}"
    t.user("JWT_SECRET isn't set in production. What are we signing with?")
    grep(t, "JWT_SECRET", f"src/auth.js:4:const secret = process.env.JWT_SECRET || '{s}';")
    return [s]


@case
def javascript_twilio_arguments(t, rng):
    s = hexa(rng, 32)
    read(t, "sms.js", f"const client = require('twilio')('{'A' + 'C' + hexa(rng, 32)}', '{s}');")
    return [s]


@case
def typescript_value_on_next_line(t, rng):
    s = b64(rng, 64)
    read(t, "src/config.ts", f'export const sessionSecret: string =\n  "{s}";')
    return [s]


@case
def playwright_fills_password(t, rng):
    s = human(rng)
    write(
        t,
        "scripts/export-invoices.ts",
        f"""
        await page.goto('https://billing.example.com/login');
        await page.getByLabel('Email').fill('ops@example.com');
        await page.getByLabel('Password').fill('{s}');""",
    )
    return [s]


@case
def go_byte_slice_and_dsn(t, rng):
    a, b = chars(rng, 32), plain(rng)
    read(
        t,
        "main.go",
        f'var jwtKey = []byte("{a}")\n\nfunc open() (*sql.DB, error) {{\n'
        f'\treturn sql.Open("mysql", "shop:{b}@tcp(db.example.com:3306)/shop")\n}}',
    )
    return [a, b]


@case
def java_get_connection(t, rng):
    s = human(rng)
    read(
        t,
        "src/Db.java",
        "Connection c = DriverManager.getConnection(\n"
        f'    "jdbc:postgresql://db.example.com/shop", "shop", "{s}");',
    )
    return [s]


@case
def spring_properties(t, rng):
    a, b = strong(rng), pre("GOC SPX-") + urlsafe(rng, 28)
    at = "src/main/resources/application.properties"
    grep(
        t,
        "password|secret",
        f"{at}:6:spring.datasource.password={a}\n"
        f"{at}:19:spring.security.oauth2.client.registration.google.client-secret={b}",
    )
    return [a, b]


@case
def php_wordpress_config(t, rng):
    a, b = human(rng), strong(rng, 64, "!#$%&()*+,-./:;<=>?@[]^_`{|}~ ")
    read(
        t,
        "wp-config.php",
        f"<?php\ndefine( 'DB_PASSWORD', '{a}' );\ndefine( 'AUTH_KEY',         '{b}' );",
    )
    return [a, b]


@case
def ruby_mailer_settings(t, rng):
    s = pre("S G.") + urlsafe(rng, 22) + "." + urlsafe(rng, 43)
    read(t, "config/mail.rb", f"smtp_settings = {{ :user_name => 'apikey', :password => '{s}' }}")
    return [s]


@case
def rust_constant(t, rng):
    s = chars(rng, 10, DIG) + ":" + "A" + "A" + urlsafe(rng, 33)
    read(t, "src/bot.rs", f'use teloxide::prelude::*;\n\nconst BOT_TOKEN: &str = "{s}";')
    return [s]


@case
def c_firmware_defines(t, rng):
    a, b = human(rng), chars(rng, 20)
    read(
        t,
        "src/main.cpp",
        f'#define WIFI_SSID "workshop"\n#define WIFI_PASS "{a}"\n'
        f'const char mqttPassword[] = "{b}";',
    )
    return [a, b]


@case
def powershell_secure_string(t, rng):
    s = strong(rng, 16)
    write(
        t,
        "deploy.ps1",
        f"$p = ConvertTo-SecureString '{s}' -AsPlainText -Force\n"
        "$cred = New-Object PSCredential('svc_deploy', $p)",
    )
    return [s]


# HTTP


@case
def curl_bearer_header(t, rng):
    s = chars(rng, 40)
    sh(t, f'curl -s -H "Authorization: Bearer {s}" https://api.example.com/me', '{"id":7}')
    return [s]


@case
def curl_verbose_basic_auth(t, rng):
    s = human(rng)
    basic = enc(f"admin:{s}")
    sh(
        t,
        f"curl -v -u 'admin:{s}' https://grafana.example.com/api/org",
        f"> GET /api/org HTTP/2\n> Authorization: Basic {basic}\n>\n< HTTP/2 200",
    )
    return [s, basic]


@case
def curl_key_as_user(t, rng):
    s = chars(rng, 20)
    t.user("List the open tickets, using our API key")
    sh(t, f"curl -s -u {s}:X https://helpdesk.example.com/api/v2/tickets", "[]")
    return [s]


@case
def set_cookie_session(t, rng):
    s = chars(rng, 32, LOW + DIG)
    sh(
        t,
        "curl -si -d @login.txt https://shop.example.com/admin/login/",
        f"HTTP/2 302\nlocation: /admin/\nset-cookie: sessionid={s}; HttpOnly; Path=/; Secure",
    )
    return [s]


@case
def copied_as_curl_with_cookies(t, rng):
    s = "s%3A" + urlsafe(rng, 32) + "." + quote(b64(rng, 32).rstrip("="), safe="")
    t.user(
        "This works in the browser:\ncurl 'https://app.example.com/api/orders' \\\n"
        f"  -H 'accept: application/json' \\\n  -b 'theme=dark; connect.sid={s}; lang=en'"
    )
    return [s]


@case
def oauth_token_response(t, rng):
    a, b = jwt(rng, 342, scope="read"), urlsafe(rng, 43)
    sh(
        t,
        "curl -s -d @grant.txt https://id.example.com/oauth/token",
        json.dumps({"access_token": a, "expires_in": 3600, "refresh_token": b}),
    )
    return [a, b]


@case
def oauth_form_body(t, rng):
    s = entra(rng)
    sh(
        t,
        f"curl -d 'client_id={guid(rng)}&client_secret={s}&grant_type=client_credentials' "
        "https://login.example.com/token",
        '{"error":"invalid_scope"}',
    )
    return [s]


@case
def login_body_with_escaped_quotes(t, rng):
    s = plain(rng)
    body = json.dumps(json.dumps({"email": "ops@example.com", "password": s}))
    sh(t, f"curl -s https://app.example.com/api/login -d {body}", '{"ok":true}')
    return [s]


@case
def access_log_query_key(t, rng):
    s = hexa(rng, 32)
    sh(
        t,
        "tail -1 /var/log/nginx/access.log",
        "203.0.113.9 - - [02/May/2025:10:01:22 +0000] "
        f'"GET /v1/rates?base=EUR&apikey={s}&format=json HTTP/1.1" 200 512',
    )
    return [s]


@case
def s3_presigned_url(t, rng):
    s = hexa(rng, 64)
    sh(
        t,
        "aws s3 presign s3://backups/db.gz",
        "https://s3.example.com/backups/db.gz?"
        f"X-Amz-Algorithm=AWS4-HMAC-SHA256&X-Amz-Expires=604800&X-Amz-Signature={s}",
    )
    return [s]


@case
def azure_sas_url(t, rng):
    s = quote(b64(rng, 32), safe="")
    sh(
        t,
        "azcopy copy dump.gz 'https://blob.example.com/backups?sv=2022-11-02&sp=rwl&"
        f"se=2027-01-01T00:00:00Z&sr=c&sig={s}'",
        "Final Job Status: Completed",
    )
    return [s]


@case
def har_header_pairs(t, rng):
    s = guid(rng)
    sh(
        t,
        "jq '.log.entries[0].request.headers' trace.har",
        [{"name": "Accept", "value": "*/*"}, {"name": "X-Api-Key", "value": s}],
    )
    return [s]


@case
def httpie_custom_header(t, rng):
    s = hexa(rng, 32)
    sh(t, f"http GET https://gw.example.com/orders Ocp-Apim-Subscription-Key:{s}", "[]")
    return [s]


@case
def python_http_debug_bytes(t, rng):
    s = hexa(rng, 40)
    sh(
        t,
        "python debug_call.py",
        r"send: b'GET /api/ HTTP/1.1\r\nHost: netbox.example.com\r\n"
        rf"Authorization: Token {s}\r\nAccept: */*\r\n\r\n'",
    )
    return [s]


@case
def axios_error_dump(t, rng):
    s = pre("shp at_") + hexa(rng, 32)
    sh(
        t,
        "node sync.js",
        f"""
        AxiosError: Request failed with status code 403
          headers: Object [AxiosHeaders] {{
            Accept: 'application/json',
            'X-Shopify-Access-Token': '{s}'
          }}""",
    )
    return [s]


@case
def soap_username_token(t, rng):
    s = human(rng)
    read(
        t,
        "logs/request.xml",
        "<wsse:UsernameToken><wsse:Username>erp</wsse:Username>"
        f'<wsse:Password Type="PasswordText">{s}</wsse:Password></wsse:UsernameToken>',
    )
    return [s]


@case
def curl_ftp_trace(t, rng):
    s = human(rng)
    sh(
        t,
        "curl -vn ftp://files.example.com/",
        "< 220 Ready\n> USER upload\n"
        f"< 331 Please specify the password.\n> PASS {s}\n< 230 Login successful.",
    )
    return [s]


@case
def jupyter_url_token(t, rng):
    s = hexa(rng, 48)
    sh(
        t,
        "jupyter server list",
        f"Currently running servers:\nhttp://lab.example.com:8888/?token={s} :: /home/dev",
    )
    return [s]


# Chat


@case
def person_states_password(t, rng):
    s = human(rng)
    t.user(f"the staging db password is {s} can you check the migrations ran")
    t.assistant("I'll check the migrations table.")
    return [s]


@case
def bare_key_as_an_answer(t, rng):
    s = chars(rng, 32)
    t.assistant("I need the API key for the geocoding service. Can you paste it?")
    t.user(s).assistant("Thanks, trying it now.")
    return [s]


@case
def bare_password_as_an_answer(t, rng):
    s = human(rng)
    t.assistant("sudo is asking for a password on the build box. What is it?")
    t.user(s)
    sh(t, f"echo '{s}' | sudo -S systemctl restart nginx")
    return [s]


@case
def uuid_key_as_an_answer(t, rng):
    s = guid(rng)
    t.assistant("What is your Postmark server token?")
    t.user(f"sure, here you go: {s}")
    return [s]


@case
def login_with_a_slash(t, rng):
    s = human(rng)
    t.user(f"you can log in to https://admin.example.com with ops@example.com / {s}")
    return [s]


@case
def claude_repeats_in_summary(t, rng):
    s = strong(rng, 20)
    t.user("Set up Grafana and tell me how to get in")
    t.assistant(f"Grafana is running.\n\n- **User:** admin\n- **Password:** `{s}`\n\nChange it.")
    return [s]


@case
def claude_markdown_table(t, rng):
    a, b = chars(rng, 16), strong(rng, 16)
    t.assistant(
        "I created the accounts:\n\n| Service | User | Password |\n|---|---|---|\n"
        f"| Postgres | app | `{a}` |\n| RabbitMQ | worker | `{b}` |"
    )
    return [a, b]


@case
def generated_then_used(t, rng):
    s = hexa(rng, 64)
    t.user("Generate a new session secret")
    sh(t, "openssl rand -hex 32", s)
    edit(t, ".env", "SESSION_SECRET=", f"SESSION_SECRET={s}")
    return [s]


@case
def person_changes_password(t, rng):
    a, b = human(rng), human(rng)
    t.user(f"please change the admin password from {a} to {b}")
    return [a, b]


@case
def slack_token_in_a_sentence(t, rng):
    s = f"{pre('xo xb')}-{chars(rng, 13, DIG)}-{chars(rng, 13, DIG)}-{chars(rng, 24)}"
    t.user(f"reinstalled the app, try {s} instead")
    return [s]


@case
def queued_message_with_token(t, rng):
    s = pre("git hub_ pat_") + "11" + chars(rng, 20) + "_" + chars(rng, 59)
    t.user("Open the pull request").queued(f"oh and use this one, the other expired: {s}")
    return [s]


@case
def passphrase_of_words(t, rng):
    s = phrase(rng, 4, " ")
    t.user(f'The passphrase for the backup key is "{s}". Restore last night\'s snapshot.')
    return [s]


@case
def ask_user_question_answer(t, rng):
    s, question = hexa(rng, 32), "Which Algolia admin API key should I use?"
    t.tool(
        "AskUserQuestion",
        {"questions": [{"question": question, "header": "Key"}]},
        f'User has answered your questions: "{question}"="{s}". You can now continue.',
    )
    return [s]


@case
def thinking_repeats_key(t, rng):
    s = chars(rng, 40)
    t.user(f"my cohere key: {s}")
    t.assistant([{"type": "thinking", "thinking": f"They gave me {s}, so it goes in .env."}])
    return [s]


@case
def terse_ssh_details(t, rng):
    s = strong(rng, 14)
    t.user(f"new vps is up\nhost vps.example.com\nuser root\npw {s}\ninstall docker on it")
    return [s]


@case
def password_in_german(t, rng):
    s = human(rng)
    t.user(f"Das Passwort für die Datenbank lautet {s} und der Benutzer heißt app.")
    return [s]


@case
def subagent_finds_password(t, rng):
    s = human(rng)
    t.user("Audit the repository")
    t.tool(
        "Task",
        {"description": "Audit", "prompt": "Look for hardcoded credentials."},
        f"One finding: scripts/backup.sh hardcodes the production password (`{s}`) on line 12.",
    )
    return [s]


@case
def recovery_codes_pasted(t, rng):
    codes = [f"{hexa(rng, 5)}-{hexa(rng, 5)}" for _ in range(4)]
    t.user("Put these 2FA recovery codes for the bot account into the vault:\n" + "\n".join(codes))
    return codes


# Harmless


def kept(t, command, *lines):
    sh(t, command, "\n".join(lines))
    return list(lines)


def kept_file(t, path, *lines):
    read(t, path, "\n".join(lines))
    return [line.strip() for line in lines]


def kept_words(say, *sentences):
    say(" ".join(sentences))
    return list(sentences)


@harmless
def pytest_names(t, rng):
    return kept(
        t,
        "pytest -v",
        "tests/test_auth.py::test_password_reset_token_expires PASSED",
        "tests/test_keys.py::test_api_key_rotation_v2[sha256-3600] FAILED",
    )


@harmless
def go_test_names(t, rng):
    return kept(
        t,
        "go test -v ./auth",
        "--- PASS: TestRefreshTokenRejectsExpiredJWT (0.01s)",
        "--- PASS: TestOAuth2ClientSecretBasic/empty_secret (0.00s)",
    )


@harmless
def git_log_hashes(t, rng):
    return kept(
        t,
        "git log --format=oneline -2",
        f"{hexa(rng, 40)} Fix token refresh",
        f"{hexa(rng, 40)} Rotate the secret on logout",
    )


@harmless
def bare_commit_hash(t, rng):
    return kept(t, "git rev-parse HEAD", hexa(rng, 40))


@harmless
def commit_hash_as_an_answer(t, rng):
    t.assistant("Which commit broke the password reset?")
    return kept_words(t.user, hexa(rng, 40))


@harmless
def file_checksums(t, rng):
    return kept(t, "sha256sum dist/*", f"{hexa(rng, 64)}  dist/secret-sync-1.2.tar.gz")


@harmless
def npm_lock_integrity(t, rng):
    return kept_file(
        t,
        "package-lock.json",
        '"node_modules/jsonwebtoken": {',
        f'  "integrity": "sha512-{b64(rng, 64)}",',
        '  "js-tokens": "^4.0.0"',
    )


@harmless
def go_sum_hashes(t, rng):
    return kept_file(t, "go.sum", f"example.com/oauth2 v0.21.0 h1:{b64(rng, 32)}")


@harmless
def docker_digests(t, rng):
    return kept(
        t,
        "docker pull vault:1.13 && docker run -d vault:1.13",
        f"Digest: sha256:{hexa(rng, 64)}",
        hexa(rng, 64),
    )


@harmless
def request_identifiers(t, rng):
    return kept(
        t,
        "curl -sI https://api.example.com/token",
        f"x-request-id: {guid(rng)}",
        f'etag: "{hexa(rng, 32)}"',
        'www-authenticate: Bearer realm="api"',
    )


@harmless
def uuid_primary_keys(t, rng):
    a, b = guid(rng), guid(rng)
    sh(
        t,
        "psql -c 'select id, status from orders'",
        table("psql", ("id", "status"), (a, "paid"), (b, "open")),
    )
    return [a, b]


@harmless
def azure_account_ids(t, rng):
    a, b = guid(rng), guid(rng)
    sh(t, "az account show", {"id": a, "tenantId": b, "name": "Production"})
    return [a, b]


@harmless
def aws_resource_names(t, rng):
    arn = f"arn:aws:secretsmanager:eu-west-1:123456789012:secret:prod/db-{chars(rng, 6)}"
    key = guid(rng)
    sh(t, "aws secretsmanager describe-secret --secret-id prod/db", {"ARN": arn, "KmsKeyId": key})
    return [arn, key, "--secret-id prod/db"]


@harmless
def kubernetes_secret_listing(t, rng):
    return kept(
        t,
        "kubectl get secrets",
        "NAME                         TYPE                 DATA",
        "db-password                  Opaque               1",
        "sh.helm.release.v1.shop.v12  helm.sh/release.v1   1",
    )


@harmless
def kubernetes_secret_references(t, rng):
    return kept_file(
        t,
        "k8s/api.yaml",
        "- name: DB_PASSWORD",
        "  valueFrom:",
        "    secretKeyRef:",
        "      name: shop-db-v2",
        "      key: postgres-password",
        "secretName: shop-tls-2025",
    )


@harmless
def pod_names(t, rng):
    return kept(
        t,
        "kubectl get pods -o name",
        f"pod/token-service-{hexa(rng, 10)}-{chars(rng, 5, LOW + DIG)}",
    )


@harmless
def env_example_placeholders(t, rng):
    return kept_file(
        t,
        ".env.example",
        "API_KEY=your-api-key-here",
        "DB_PASSWORD=<password>",
        "SESSION_SECRET=",
        "LOG_LEVEL=debug",
    )


@harmless
def workflow_secret_references(t, rng):
    return kept_file(
        t,
        ".github/workflows/release.yml",
        "id-token: write",
        "secrets: inherit",
        "password: ${{ secrets.REGISTRY_PASSWORD }}",
        f"uses: actions/checkout@{hexa(rng, 40)}",
    )


@harmless
def shell_variable_references(t, rng):
    return kept_file(
        t,
        "deploy.sh",
        'curl -H "Authorization: Bearer $API_TOKEN" "$URL"',
        'export PGPASSWORD="$(cat /run/secrets/db)"',
        'psql "postgres://app:${DB_PASSWORD}@db.example.com/shop"',
    )


@harmless
def python_password_code(t, rng):
    return kept_file(
        t,
        "auth.py",
        'password = request.form["password"]',
        "token = secrets.token_urlsafe(32)",
        "api_key = settings.SEARCH_API_KEY",
        "user = authenticate(username=username, password=password)",
    )


@harmless
def typescript_types(t, rng):
    return kept_file(
        t,
        "src/types.ts",
        "password: string;",
        "accessToken?: AccessToken | null;",
        "password: z.string().min(12),",
        "const secret = process.env.JWT_SECRET;",
    )


@harmless
def rust_lexer_tokens(t, rng):
    return kept_file(
        t,
        "src/lexer.rs",
        "let token = self.next_token()?;",
        "token: TokenKind::LeftParen,",
        "secret_key: Option<SecretKey>,",
    )


@harmless
def password_policy_settings(t, rng):
    return kept_file(
        t,
        "config.yml",
        "password_min_length: 12",
        "token_ttl: 3600s",
        "password_hasher: argon2id",
        "token_endpoint: https://id.example.com/token",
    )


@harmless
def model_token_counts(t, rng):
    return kept(
        t,
        "python usage.py",
        "input_tokens: 18234",
        "max_tokens=4096",
        "tokenizer: cl100k_base",
        "eos_token: <|endoftext|>",
    )


@harmless
def paths_to_secret_files(t, rng):
    return kept_file(
        t,
        "compose.yml",
        "POSTGRES_PASSWORD_FILE: /run/secrets/db_password",
        "ssl_certificate_key: /etc/ssl/private/shop.key",
        "PWD: /home/dev/shop",
    )


@harmless
def translated_labels(t, rng):
    return kept_file(
        t,
        "locales/en.json",
        '"password": "Password",',
        '"forgotPassword": "Forgot your password?",',
        '"invalidToken": "This link has expired."',
    )


@harmless
def prose_about_passwords(t, rng):
    return kept_words(
        t.assistant,
        "The password is hashed with bcrypt.",
        "The token is base64-encoded.",
        "The API key is read from `config/app.yml`.",
    )


@harmless
def answer_without_the_key(t, rng):
    t.assistant("Can you give me the API key?")
    return kept_words(t.user, "it's in 1Password, skip that step for now")


@harmless
def authentication_errors(t, rng):
    return kept(
        t,
        "make migrate",
        'FATAL:  password authentication failed for user "app"',
        "Access denied for user 'root'@'localhost' (using password: YES)",
        "SyntaxError: Unexpected token: punc",
    )


@harmless
def terraform_hidden_values(t, rng):
    return kept(
        t,
        "terraform plan",
        "+ password = (sensitive value)",
        "+ secret_id = (known after apply)",
        f'+ ami = "ami-0{hexa(rng, 16)}"',
    )


@harmless
def terraform_references(t, rng):
    return kept_file(
        t,
        "infra/db.tf",
        "password = random_password.db.result",
        "token = var.cloudflare_api_token",
        'key = "prod/network/terraform.tfstate"',
    )


@harmless
def public_key_fingerprints(t, rng):
    return kept(
        t,
        "ssh-keygen -lf host.pub; git log -1 --format=%GF",
        f"256 SHA256:{b64(rng, 32)[:43]} ci@example.com (ED25519)",
        hexa(rng, 40).upper(),
    )


@harmless
def sql_schema(t, rng):
    return kept_file(
        t,
        "schema.sql",
        "password_hash varchar(255) NOT NULL,",
        "api_token text UNIQUE,",
        "UPDATE users SET password = $1 WHERE id = $2;",
    )


@harmless
def psql_describe_table(t, rng):
    sh(
        t,
        r"psql -c '\d users'",
        table(
            "psql", ("Column", "Type"), ("api_key", "uuid"), ("password", "character varying(128)")
        ),
    )
    return ["character varying(128)"]


@harmless
def flags_that_are_not_passwords(t, rng):
    commands = [
        "mkdir -p build/out2",
        "docker run -p 8080:80 -u 1000:1000 nginx",
        "ssh -p 2222 ci@web.example.com",
        "mysql -u root -p shop_production",
    ]
    write(t, "notes.sh", "\n".join(commands))
    return commands


@harmless
def bundle_file_names(t, rng):
    return kept(
        t,
        "npm run build",
        f"dist/assets/ResetPassword-{urlsafe(rng, 8)}.js  4.21 kB",
        f"dist/assets/token.{hexa(rng, 20)}.css  0.80 kB",
    )


@harmless
def payment_object_ids(t, rng):
    a, b = "cus_" + chars(rng, 14), "pi_3" + chars(rng, 23)
    t.user(f"Why was {a} charged twice? The second payment is {b}")
    return [a, b]


@harmless
def cache_and_sort_keys(t, rng):
    return kept(
        t,
        "tail ci.log",
        f"Cache restored from key: Linux-node-{hexa(rng, 64)}",
        "sort_key=created_at",
        "partition key: tenant#1042",
    )


@harmless
def branches_and_migrations(t, rng):
    return kept(
        t,
        "git branch --show-current; ls migrations",
        "fix/AUTH-1423-token-refresh-race",
        f"{hexa(rng, 12)}_add_password_reset_token.py",
    )


@harmless
def long_identifiers(t, rng):
    return kept_words(
        t.assistant,
        "`OAuth2AuthorizationCodeAuthenticationToken` wraps it.",
        "See `PBKDF2WithHmacSHA256` and `TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256`.",
    )


@harmless
def trace_ids_in_logs(t, rng):
    return kept(
        t,
        "tail -1 app.log",
        f'level=info msg="token refreshed" trace_id={hexa(rng, 32)} '
        f"span_id={hexa(rng, 16)} user_id={guid(rng)}",
    )

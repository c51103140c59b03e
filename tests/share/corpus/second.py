"""A second set like `first.py`, written without sight of it or of the rules.

Each entry of CASES and HARMLESS is `f(t, rng) -> list[str]`. The decorators take one maker per
string, hand the made strings to the session's body after `t` and `r`, and return them. A body
that returns a list names its strings itself.
"""

import base64
import json
import string
import textwrap
import uuid
from urllib.parse import quote

CASES, HARMLESS = [], []
LOWER, UPPER, DIGITS = string.ascii_lowercase, string.ascii_uppercase, string.digits
B62 = LOWER + UPPER + DIGITS
WORDS = """amber anchor badger basalt biscuit cactus canyon cobalt comet dragon falcon fjord
    gravel harbor juniper kettle lantern mango marble meadow noodle orchid otter pepper pickle
    quartz rocket saddle summer thunder tundra velvet waffle walnut winter zephyr""".split()


def collector(target):
    def with_makers(*makers):
        def register(body):
            def run(t, rng):
                made = [make(rng) for make in makers]
                return body(t, rng, *made) or made

            run.__name__ = run.__qualname__ = body.__name__
            target.append(run)
            return run

        return register

    return with_makers


case, harmless = collector(CASES), collector(HARMLESS)

# Makers: each is, or returns, a function of the random generator.


def chars(alphabet, n, *prefix):
    return lambda r: "".join(prefix) + "".join(r.choices(alphabet, k=n))


def b62(n, *prefix):
    return chars(B62, n, *prefix)


def url64(n, *prefix):
    return chars(B62 + "-_", n, *prefix)


def b36(n, *prefix):
    return chars(LOWER + DIGITS, n, *prefix)


def hexa(n, *prefix):
    return chars("0123456789abcdef", n, *prefix)


def b32(n, *prefix):
    return chars(UPPER + "234567", n, *prefix)


def b64(size, head=b""):
    return lambda r: enc(head + r.randbytes(size))


def join(*parts):
    return lambda r: "".join(p if isinstance(p, str) else p(r) for p in parts)


def enc(data):
    return base64.b64encode(data.encode() if isinstance(data, str) else data).decode()


def uid(r):
    return str(uuid.UUID(int=r.getrandbits(128), version=4))


def strong(n=18, symbols="!#%*+-=?@^_"):
    def make(r):
        rest = r.choices(B62, k=n - 5) + r.choices(symbols, k=3) + [r.choice(DIGITS)]
        r.shuffle(rest)
        return r.choice(LOWER + UPPER) + "".join(rest)

    return make


def human(r):
    a, b = r.sample(WORDS, 2)
    leet = a.title().translate(str.maketrans("aeio", "4310"))
    year, n = r.randint(2015, 2025), r.randint(10, 99)
    return r.choice([f"{a.title()}{year}!", f"{a.title()}{b.title()}{n}", f"{leet}_{b}{n}!"])


def plain(r):
    return "".join(r.sample(WORDS, 2)) + str(r.randint(1, 99))


def phrase(gap, n=4):
    return lambda r: gap.join(r.sample(WORDS, n))


def jwt(r):
    claims = {"sub": uid(r), "iss": "https://auth.example.com", "exp": r.randint(17, 19) * 10**8}
    parts = [json.dumps(p, separators=(",", ":")).encode() for p in ({"alg": "HS256"}, claims)]
    parts.append(r.randbytes(32))
    return ".".join(base64.urlsafe_b64encode(p).decode().rstrip("=") for p in parts)


def pem(kind, rows):
    label = " ".join(filter(None, [kind, "PRIVATE", "KEY"]))
    return "\n".join([f"-----BEGIN {label}-----", *rows, f"-----END {label}-----", ""])


# Tool shapes. Text is dedented, loses a leading newline, and may be given as JSON data.


def text(value):
    if not isinstance(value, str):
        return json.dumps(value, indent=2)
    return textwrap.dedent(value).removeprefix("\n")


def one(value):
    return json.dumps(value, separators=(",", ":"))


def sh(t, command, output=""):
    t.tool("Bash", {"command": text(command)}, text(output))


def path(name):
    return name if name.startswith("/") else f"/home/dev/{name}"


def read(t, name, content):
    mark = "\t→"[len(name) % 2]
    rows = [f"{n:6}{mark}{row}" for n, row in enumerate(text(content).splitlines(), 1)]
    t.user(f"have a look at {name.rsplit('/', 1)[-1]}")
    t.tool("Read", {"file_path": path(name)}, "\n".join(rows))


def grep(t, pattern, output):
    t.tool("Grep", {"pattern": pattern, "output_mode": "content", "-n": True}, text(output))


def edit(t, name, old, new):
    change = {"file_path": path(name), "old_string": text(old), "new_string": text(new)}
    t.tool("Edit", change, f"The file {path(name)} has been updated successfully.")


def write(t, name, content):
    made = {"file_path": path(name), "content": text(content) + "\n"}
    t.tool("Write", made, f"File created successfully at: {path(name)}")


def run(t, ask, command, output=""):
    t.user(ask)
    sh(t, command, output)
    t.assistant("That ran. Tell me what you want to do next.")


# Cloud CLIs


@case(b64(30), b64(240, b"!\n\t\xa2\xb8\x92\x03"))
def aws_assume_role_as_text(t, r, key, session):
    run(
        t,
        "assume the deploy role",
        "aws sts assume-role --role-arn $ROLE --role-session-name dev --output text",
        f"CREDENTIALS\t{b32(16, 'AS', 'IA')(r)}\t2025-03-04T11:20:09+00:00\t{key}\t{session}",
    )


@case(b64(30))
def aws_configure_set(t, r, s):
    run(t, "set up the ci profile", f"aws configure set aws_secret_access_key {s} --profile ci")


@case(strong(24))
def aws_ssm_decrypted_parameter(t, r, s):
    found = {"Name": "/prod/orders/db-password", "Type": "SecureString", "Value": s, "Version": 3}
    run(
        t,
        "is the parameter set?",
        "aws ssm get-parameter --name /prod/orders/db-password --with-decryption",
        {"Parameter": found},
    )


@case(strong(28, "!#$()*<>?[]|~"))
def aws_secrets_manager_nested_json(t, r, s):
    inner = one({"username": "postgres", "password": s})
    run(
        t,
        "get the rds login",
        "aws secretsmanager get-secret-value --secret-id prod/rds",
        {"Name": "prod/rds", "SecretString": inner, "VersionStages": ["AWSCURRENT"]},
    )


@case(human)
def aws_rds_master_password_flag(t, r, s):
    run(
        t,
        "reset the staging master login",
        f"""
        aws rds modify-db-instance --db-instance-identifier staging \\
          --master-user-password '{s}' --apply-immediately --query DBInstance.DBInstanceStatus""",
        '"available"',
    )


@case(b62(40))
def aws_api_gateway_key_value(t, r, s):
    run(
        t,
        "which key does the partner use?",
        "aws apigateway get-api-keys --include-values",
        {"items": [{"id": b36(10)(r), "value": s, "name": "partner", "enabled": True}]},
    )


@case(join(b62(3), "8Q", "~", chars(B62 + "~._-", 34)))
def azure_service_principal(t, r, s):
    run(
        t,
        "make a principal for ci",
        "az ad sp create-for-rbac -n ci",
        {"appId": uid(r), "displayName": "ci", "password": s, "tenant": uid(r)},
    )


@case(b64(64), b64(64))
def azure_storage_keys_table(t, r, a, b):
    run(
        t,
        "list the storage keys",
        "az storage account keys list -n assets -o table",
        f"""
        CreationTime               KeyName    Permissions    Value
        -------------------------  ---------  -------------  {"-" * 88}
        2024-11-02T09:14:55+00:00  key1       FULL           {a}
        2024-11-02T09:14:55+00:00  key2       FULL           {b}""",
    )


@case(strong(20))
def azure_key_vault_bare_value(t, r, s):
    run(
        t,
        "check what the vault has for sql",
        "az keyvault secret show --vault-name kv-prod -n SqlAdmin --query value -o tsv",
        s,
    )


@case(b64(32))
def azure_service_bus_app_setting(t, r, s):
    value = f"Endpoint=sb://bus.example.com/;SharedAccessKeyName=send;SharedAccessKey={s}"
    run(
        t,
        "show the function's settings",
        "az functionapp config appsettings list -n fn -g rg",
        [{"name": "OrdersBus", "slotSetting": False, "value": value}],
    )


@case(hexa(32), hexa(32))
def azure_cognitive_services_keys(t, r, a, b):
    run(
        t,
        "I need to call the speech service",
        "az cognitiveservices account keys list -n speech -g rg-ml",
        {"key1": a, "key2": b},
    )


@case(url64(190, "ya", "29.", "a0A"))
def gcloud_print_access_token(t, r, s):
    run(t, "am I still logged in?", "gcloud auth print-access-token", s)


@case(b64(30))
def gcloud_storage_hmac(t, r, s):
    run(
        t,
        "duckdb needs s3-style access",
        "gsutil hmac create etl@example.com",
        f"Access ID:   {b32(55, 'GOOG', '1E')(r)}\nSecret:      {s}",
    )


@case(plain)
def gcloud_secret_piped_in(t, r, s):
    run(
        t,
        "store it in secret manager",
        f'echo -n "{s}" | gcloud secrets create smtp-password --data-file=-',
        "Created version [1] of the secret [smtp-password].",
    )


@case(hexa(64, "p"), hexa(128))
def heroku_config(t, r, a, b):
    run(
        t,
        "compare the heroku config",
        "heroku config -a shop",
        f"""
        === shop Config Vars

        RAILS_ENV:       production
        REDIS_URL:       rediss://:{a}@cache.example.com:12839
        SECRET_KEY_BASE: {b}""",
    )


@case(b64(48), hexa(32, "key", "-"))
def fly_secrets_set(t, r, a, b):
    run(
        t,
        "push these to fly",
        f"fly secrets set PHX_SIGNING={a} MAILGUN={b} -a chat",
        "Secrets are staged for the first deployment",
    )


@case(url64(24, "AV", "NS_"))
def doctl_database_users(t, r, s):
    run(
        t,
        "who can log in to the cluster?",
        f"doctl databases user list {uid(r)}",
        f"Name       Role       Password\ndoadmin    primary    {s}",
    )


@case(b62(20))
def hetzner_root_password(t, r, s):
    run(
        t,
        "spin up a small box",
        "hcloud server create --name vpn --type cx22 --image debian-12",
        f"Server 48120933 created\nIPv4: 203.0.113.40\nRoot password: {s}",
    )


@case(hexa(32))
def openstack_ec2_credentials_table(t, r, s):
    rule = f"+------------+{'-' * 34}+"
    run(
        t,
        "get s3 credentials for swift",
        "openstack ec2 credentials create",
        f"""
        {rule}
        | Field      | {"Value":32} |
        {rule}
        | access     | {hexa(32)(r)} |
        | secret     | {s} |
        | user_id    | {hexa(32)(r)} |
        {rule}""",
    )


@case(b62(24))
def vercel_short_token_flag(t, r, s):
    run(
        t,
        "deploy it",
        f"npx vercel deploy --prod -t {s} --yes",
        "Production: https://site.example.com [24s]",
    )


# Kubernetes, Helm, Docker


@case(human, hexa(32))
def kubernetes_secret_yaml(t, r, a, b):
    run(
        t,
        "what is in the app secret?",
        "kubectl get secret app -o yaml",
        f"""
        apiVersion: v1
        data:
          db-pass: {enc(a)}
          geocoder: {enc(b)}
        kind: Secret
        metadata:
          name: app
        type: Opaque""",
    )
    return [enc(a), enc(b)]


@case(url64(16))
def argocd_initial_admin_decoded(t, r, s):
    run(
        t,
        "how do I get into argo?",
        "kubectl -n argocd get secret argocd-initial-admin-secret"
        ' -o jsonpath="{.data.password}" | base64 -d',
        s,
    )


@case(strong(), hexa(40))
def kubectl_from_literal(t, r, a, b):
    run(
        t,
        "create the secret",
        f"""
        kubectl create secret generic mailer --from-literal=smtp-pass='{a}' \\
          --from-literal=webhook-hmac={b}""",
        "secret/mailer created",
    )


@case(plain)
def deployment_env_name_and_value(t, r, s):
    read(
        t,
        "infra/k8s/worker.yaml",
        f"""
        containers:
          - name: worker
            env:
              - name: RABBITMQ_HOST
                value: rabbit
              - name: RABBITMQ_PASS
                value: "{s}"
              - name: LOG_LEVEL
                value: info""",
    )


@case(b62(22))
def kubectl_describe_pod_environment(t, r, s):
    run(
        t,
        "why does keycloak restart?",
        "kubectl describe pod keycloak-0",
        f"""
        Containers:
          keycloak:
            Restart Count:  7
            Environment:
              KC_DB:                        postgres
              KC_BOOTSTRAP_ADMIN_PASSWORD:  {s}""",
    )


@case()
def kubeconfig_client_key_data(t, r):
    s = enc(pem("EC", textwrap.wrap(b64(121)(r), 64)))
    read(t, ".kube/config", f"kind: Config\nusers:\n- name: k3s\n  user:\n    client-key-data: {s}")
    return [s, s[60:120]]


@case(join(b36(6), ".", b36(16)))
def kubeadm_join_command(t, r, s):
    run(
        t,
        "add another node",
        "kubeadm token create --print-join-command",
        f"kubeadm join 192.0.2.10:6443 --token {s} "
        f"--discovery-token-ca-cert-hash sha256:{hexa(64)(r)}",
    )


@case(hexa(32))
def k3s_node_token_file(t, r, s):
    run(
        t,
        "join the second pi",
        "sudo cat /var/lib/rancher/k3s/server/node-token",
        f"K10{hexa(64)(r)}::server:{s}",
    )


@case(human, b62(32))
def helm_set_flags(t, r, a, b):
    run(
        t,
        "install harbor",
        "helm upgrade --install harbor harbor/harbor --set "
        f"'harborAdminPassword={a},expose.type=ingress' --set-string core.xsrfKey={b}",
        "NAME: harbor\nSTATUS: deployed\nREVISION: 1",
    )


@case(b62(32), plain)
def helm_get_values(t, r, a, b):
    run(
        t,
        "what was rabbit installed with?",
        "helm get values rabbit",
        f"""
        USER-SUPPLIED VALUES:
        auth:
          erlangCookie: {a}
          password: {b}
          username: ops
        replicaCount: 3""",
    )


@case(join("ci:", b62(24)))
def docker_config_auth(t, r, s):
    read(t, ".docker/config.json", {"auths": {"registry.example.com": {"auth": enc(s)}}})
    return [enc(s)]


@case(strong(16))
def docker_login_from_echo(t, r, s):
    run(
        t,
        "log in and push",
        f"echo '{s}' | docker login registry.example.com -u deploy --password-stdin",
        "Login Succeeded",
    )


@case(plain)
def compose_neo4j_auth(t, r, s):
    write(
        t,
        "graph/compose.yaml",
        f"""
        services:
          graph:
            image: neo4j:5
            environment:
              - NEO4J_AUTH=neo4j/{s}
            ports: ["7687:7687"]""",
    )


@case(plain)
def compose_redis_command_array(t, r, s):
    edit(
        t,
        "shop/compose.yaml",
        '    command: ["redis-server"]',
        f'    command: ["redis-server", "--appendonly", "yes", "--requirepass", "{s}"]',
    )


@case(human, url64(20))
def docker_inspect_environment(t, r, a, b):
    run(
        t,
        "how was pihole started?",
        "docker inspect -f '{{json .Config.Env}}' pihole plex",
        one(["TZ=UTC", f"WEBPASSWORD={a}"]) + "\n" + one([f"PLEX_TOKEN={b}", "PUID=1000"]),
    )


@case(join("SWM", "TKN-1-", b36(50), "-", b36(25)))
def docker_swarm_join_token(t, r, s):
    run(
        t,
        "add a swarm worker",
        "docker swarm join-token worker",
        "To add a worker to this swarm, run the following command:\n\n"
        f"    docker swarm join --token {s} 192.0.2.4:2377",
    )


@case(human)
def dockerfile_chpasswd(t, r, s):
    read(
        t,
        "bastion/Dockerfile",
        f"""
        FROM debian:12
        RUN apt-get update && apt-get install -y openssh-server
        RUN useradd -m deploy && echo 'deploy:{s}' | chpasswd
        EXPOSE 22""",
    )


@case(b64(32))
def kubernetes_encryption_configuration(t, r, s):
    write(
        t,
        "cluster/encryption.yaml",
        f"""
        kind: EncryptionConfiguration
        resources:
          - resources: [secrets]
            providers:
              - aescbc:
                  keys:
                    - name: key1
                      secret: {s}""",
    )


@case(b62(40))
def minio_client_alias(t, r, s):
    run(
        t,
        "list the buckets",
        f"docker exec minio mc alias set nas https://s3.example.com backup-admin {s}",
        "Added `nas` successfully.",
    )


@case(join(b62(5), "-", b62(5), "-", b62(5), "-", b62(5)))
def openshift_kubeadmin_login(t, r, s):
    run(
        t,
        "log in to the cluster",
        f"oc login -u kubeadmin -p {s} https://api.example.com:6443",
        "Login successful.",
    )


# Terraform, Pulumi, Ansible, Vault


@case(strong(20, "!#&*()-_=+[]<>:?"), url64(40))
def terraform_variables_file(t, r, a, b):
    read(
        t,
        "infra/prod.auto.tfvars",
        f"""
        region               = "eu-west-1"
        db_master_pw         = "{a}"
        cloudflare_api_token = "{b}"
        instance_count       = 2""",
    )


@case(strong(24, "!#*()-_=+[]:?"))
def terraform_state_random_password(t, r, s):
    held = {"id": "none", "length": 24, "lower": True, "result": s, "special": True}
    run(
        t,
        "did the password get regenerated?",
        "terraform state pull | jq '.resources[4]'",
        {"type": "random_password", "name": "db", "instances": [{"attributes": held}]},
    )


@case(b62(32))
def terraform_sensitive_output_json(t, r, s):
    run(
        t,
        "show the outputs",
        "terraform output -json",
        {"redis_auth": {"sensitive": True, "type": "string", "value": s}},
    )


@case(hexa(32), hexa(32))
def terraform_plan_changed_value(t, r, a, b):
    run(
        t,
        "plan it",
        "terraform plan -no-color",
        f"""
          # aws_lambda_function.ingest will be updated in-place
              ~ environment {{
                  ~ variables = {{
                      ~ "DD_API_KEY" = "{a}" -> "{b}"
                    }}
                }}
        Plan: 0 to add, 1 to change, 0 to destroy.""",
    )


@case(human)
def terraform_variable_default(t, r, s):
    read(
        t,
        "infra/variables.tf",
        f"""
        variable "vsphere_password" {{
          description = "Login for the lab vCenter"
          type        = string
          default     = "{s}"
        }}""",
    )


@case(uid)
def terraform_proxmox_provider(t, r, s):
    write(
        t,
        "lab/provider.tf",
        f"""
        provider "proxmox" {{
          endpoint  = "https://pve.example.com:8006/"
          api_token = "terraform@pve!provider={s}"
        }}""",
    )


@case(join(b62(14), ".atlas", "v1.", b62(67)))
def terraform_cloud_credentials(t, r, s):
    read(t, ".terraformrc", f'credentials "tfe.example.com" {{\n  token = "{s}"\n}}')


@case(chars(B62 + "._", 32))
def terraform_vpn_preshared_key(t, r, s):
    edit(
        t,
        "infra/vpn.tf",
        '  type = "ipsec.1"',
        f'  type                  = "ipsec.1"\n  tunnel1_preshared_key = "{s}"',
    )


@case(strong())
def pulumi_config_set_secret(t, r, s):
    run(t, "add it to the stack", f"pulumi config set --secret shop:dbAdmin '{s}' -s prod")


@case(b62(28), phrase("-"))
def pulumi_show_secrets(t, r, a, b):
    run(
        t,
        "list the stack's config",
        f"PULUMI_CONFIG_PASSPHRASE={b} pulumi config --show-secrets",
        f"""
        KEY              VALUE
        aws:region       us-east-2
        shop:dbPassword  {a}
        shop:replicas    3""",
    )


@case(human, plain)
def ansible_inventory_passwords(t, r, a, b):
    read(
        t,
        "ops/inventory.ini",
        f"""
        [nas]
        nas.example.com ansible_user=admin ansible_ssh_pass={a} ansible_become_pass={b}""",
    )


@case(phrase("-"))
def ansible_vault_password_file(t, r, s):
    run(t, "the playbook cannot decrypt", "cat ~/.vault_pass.txt", s)


@case(strong(16))
def ansible_encrypt_string(t, r, s):
    run(
        t,
        "vault the ldap bind login",
        f"ansible-vault encrypt_string '{s}' --name ldap_bind_password",
        "ldap_bind_password: !vault |\n          $ANSIBLE_VAULT;1.1;AES256\n          "
        + enc(r.randbytes(30)).encode().hex(),
    )


@case(plain, plain)
def ansible_loop_item_in_log(t, r, a, b):
    run(
        t,
        "run the db role",
        "ansible-playbook site.yml -t db",
        f"""
        TASK [db : create users] *******************************************************
        changed: [db1] => (item={{'name': 'wiki', 'pass': '{a}', 'priv': 'wiki.*:ALL'}})
        ok: [db1] => (item={{'name': 'cloud', 'pass': '{b}', 'priv': 'cloud.*:ALL'}})""",
    )


@case(human)
def ansible_password_hash_filter(t, r, s):
    write(
        t,
        "ops/roles/base/tasks/main.yml",
        f"""
        - name: Add the operator
          ansible.builtin.user:
            name: ops
            password: "{{{{ '{s}' | password_hash('sha512') }}}}"
            groups: sudo""",
    )


@case(b64(33), b64(33), b62(24, "hv", "s."))
def vault_operator_init(t, r, a, b, root):
    run(
        t,
        "initialise vault",
        "vault operator init -key-shares=2 -key-threshold=2",
        f"Unseal Key 1: {a}\nUnseal Key 2: {b}\n\nInitial Root Token: {root}",
    )


@case(strong(), hexa(40))
def vault_kv_get_table(t, r, a, b):
    run(
        t,
        "what does billing have in vault?",
        "vault kv get secret/billing",
        f"""
        ====== Data ======
        Key         Value
        ---         -----
        api_key     {b}
        password    {a}
        username    billing""",
    )


@case(uid)
def vault_approle_login(t, r, s):
    run(
        t,
        "test the approle",
        f"vault write -field=policies auth/approle/login role_id={uid(r)} secret_id={s}",
        "[default billing]",
    )


@case(b64(32), uid)
def consul_gossip_and_acl(t, r, a, b):
    read(
        t,
        "/etc/consul.d/consul.hcl",
        f"""
        datacenter = "dc1"
        encrypt    = "{a}"
        acl {{
          tokens {{
            initial_management = "{b}"
          }}
        }}""",
    )


@case(chars("QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L", 58, "AGE-SECRET", "-KEY-1"))
def sops_age_identity(t, r, s):
    read(t, ".config/sops/age/keys.txt", f"# created: 2025-01-12T10:02:11Z\n{s}")


# Dotfiles and credential files


@case(hexa(40), plain)
def netrc_entries(t, r, a, b):
    read(
        t,
        ".netrc",
        f"""
        machine wandb.example.com
          login user
          password {a}
        machine ftp.example.com login uploads password {b}""",
    )


@case(human, b62(20))
def pgpass_lines(t, r, a, b):
    read(t, ".pgpass", f"db.example.com:5432:*:analyst:{a}\nlocalhost:5433:shop:shop:{b}")


@case(uid, lambda r: enc(b36(52)(r)))
def npmrc_private_feeds(t, r, a, b):
    read(
        t,
        "web/.npmrc",
        f"""
        @shop:registry=https://npm.example.com/
        //npm.example.com/:_authToken={a}
        //pkgs.example.com/feed/npm/registry/:_password={b}""",
    )


@case(b62(40), url64(48))
def rclone_configuration(t, r, a, b):
    run(
        t,
        "check my remotes",
        "rclone config show",
        f"""
        [offsite]
        type = s3
        secret_access_key = {a}

        [box]
        type = sftp
        user = backup
        pass = {b}""",
    )


@case(b64(32), b64(32))
def wireguard_interface(t, r, a, b):
    read(
        t,
        "/etc/wireguard/wg0.conf",
        f"""
        [Interface]
        PrivateKey = {a}
        Address = 10.8.0.1/24

        [Peer]
        PublicKey = {b64(32)(r)}
        PresharedKey = {b}""",
    )


@case(phrase(" ", 3))
def wpa_supplicant_passphrase(t, r, s):
    write(t, "pi/boot/wpa_supplicant.conf", f'network={{\n    ssid="attic"\n    psk="{s}"\n}}')


@case()
def openssh_private_key(t, r):
    rows = textwrap.wrap(b64(290, b"openssh-key-v1\0\0\0\0\4none")(r), 70)
    read(t, ".ssh/deploy_ed25519", pem("OPENSSH", rows))
    return rows[1:-1]


@case()
def service_account_json(t, r):
    rows = textwrap.wrap(b64(1218)(r), 64)
    read(t, "etl/sa.json", {"type": "service_account", "private_key": pem("", rows)})
    return [rows[1], rows[12], rows[-2]]


@case(human, plain)
def android_gradle_signing(t, r, a, b):
    read(
        t,
        "app/android/key.properties",
        f"storeFile=../upload.jks\nstorePassword={a}\nkeyAlias=upload\nkeyPassword={b}",
    )


@case(strong(20, "!#%*-_"))
def maven_settings_server(t, r, s):
    read(
        t,
        ".m2/settings.xml",
        f"""
        <server>
          <id>nexus</id>
          <username>deployer</username>
          <password>{s}</password>
        </server>""",
    )


@case(b36(52))
def nuget_clear_text_password(t, r, s):
    read(
        t,
        "Billing/NuGet.Config",
        f"""
        <packageSourceCredentials>
          <internal>
            <add key="Username" value="build" />
            <add key="ClearTextPassword" value="{s}" />
          </internal>
        </packageSourceCredentials>""",
    )


@case(hexa(32, "da", "pi"), b36(30))
def fish_exported_variables(t, r, a, b):
    read(
        t,
        ".config/fish/config.fish",
        f"set -gx EDITOR nvim\nset -gx DATABRICKS_TOKEN {a}\nset -gx PUSHOVER_APP_TOKEN {b}",
    )


@case(human, plain)
def shell_history_passwords(t, r, a, b):
    run(
        t,
        "how did I reach those last time?",
        "grep -E 'sshpass|ipmi' ~/.zsh_history",
        f"""
        : 1736412201:0;sshpass -p '{a}' ssh admin@switch.example.com
        : 1736412950:0;ipmitool -I lanplus -H bmc.example.com -U ADMIN -P {b} power status""",
    )


@case(chars(LOWER, 16))
def postfix_sasl_password_map(t, r, s):
    read(t, "/etc/postfix/sasl_passwd", f"[smtp.example.com]:587 alerts@example.com:{s}")


@case(plain)
def fstab_cifs_options(t, r, s):
    run(
        t,
        "the share does not mount",
        "grep cifs /etc/fstab",
        f"//nas.example.com/media /mnt/media cifs user=media,pass={s},uid=1000,vers=3.0 0 0",
    )


@case(b64(32), b62(40), hexa(20))
def laravel_dotenv(t, r, a, b, c):
    read(
        t,
        "shop/.env",
        f"""
        APP_KEY=base64:{a}
        APP_DEBUG=false
        HASHIDS_SALT={b}
        # PUSHER_APP_SECRET={c}
        QUEUE_CONNECTION=redis""",
    )


@case(hexa(32))
def rails_master_key(t, r, s):
    read(t, "blog/config/master.key", s)


@case(b64(32), human)
def esphome_device_configuration(t, r, a, b):
    read(
        t,
        "esphome/garage.yaml",
        f"""
        api:
          encryption:
            key: "{a}"
        wifi:
          ssid: attic
          password: {b}  # same as the guest network""",
    )


@case(hexa(32))
def kaggle_json(t, r, s):
    run(t, "kaggle says 401", "cat ~/.kaggle/kaggle.json", one({"username": "ml-team", "key": s}))


@case(lambda r: "-".join(chars(LOWER, 4)(r) for _ in range(4)))
def fastlane_app_specific_password(t, r, s):
    edit(
        t,
        "app/ios/fastlane/Fastfile",
        "lane :beta do",
        f'lane :beta do\n  ENV["FASTLANE_APPLE_APPLICATION_SPECIFIC_PASSWORD"] = "{s}"',
    )


# Databases


@case(plain)
def mysqldump_attached_password(t, r, s):
    run(
        t,
        "dump the shop",
        f"mysqldump -h db.example.com -uroot -p{s} shop | gzip > shop.sql.gz",
        "mysqldump: [Warning] Using a password on the command line interface can be insecure.",
    )


@case(strong())
def postgres_create_role(t, r, s):
    run(
        t,
        "make a read-only user",
        f"""
        psql shop <<'SQL'
        CREATE ROLE metabase WITH LOGIN ENCRYPTED PASSWORD '{s}';
        GRANT pg_read_all_data TO metabase;
        SQL""",
        "CREATE ROLE\nGRANT ROLE",
    )


@case(human)
def mysql_identified_with_plugin(t, r, s):
    write(
        t,
        "shop/db/init.sql",
        f"ALTER USER 'wp'@'%' IDENTIFIED WITH caching_sha2_password BY '{s}';\nFLUSH PRIVILEGES;",
    )


@case(human)
def sqlcmd_login(t, r, s):
    run(
        t,
        "is sql server up?",
        f"sqlcmd -S localhost,1433 -U sa -P '{s}' -C -Q 'SELECT 1'",
        "-----------\n          1\n\n(1 rows affected)",
    )


@case(plain)
def oracle_sqlplus_connect_string(t, r, s):
    run(
        t,
        "run the report",
        f"sqlplus -s ledger/{s}@//ora.example.com:1521/PROD @report.sql",
        "42 rows selected.",
    )


@case(b62(32))
def redis_cli_auth_flag(t, r, s):
    run(
        t,
        "how long is the queue?",
        f"redis-cli -h cache.example.com --tls -a {s} llen jobs",
        "(integer) 1204",
    )


@case(hexa(32))
def redis_acl_setuser(t, r, s):
    run(t, "add a redis user", f"redis-cli ACL SETUSER worker on '>{s}' '~jobs:*' +@all", "OK")


@case(human)
def mongo_shell_auth_call(t, r, s):
    run(
        t,
        "check the replica set",
        f"""mongosh --quiet admin --eval 'db.auth("root", "{s}"); rs.status().ok'""",
        "1",
    )


@case(lambda r: quote(strong(16, "@#/:!")(r), safe=""))
def mongo_uri_percent_encoded(t, r, s):
    run(
        t,
        "start the api",
        "npm start",
        f"Connecting to mongodb+srv://api:{s}@cluster0.example.com/shop?retryWrites=true\n"
        "MongoServerError: bad auth : authentication failed",
    )


@case(strong(16, "!#%*-_"))
def ado_net_connection_string(t, r, s):
    value = f"Server=tcp:sql.example.com,1433;Database=Billing;Uid=billing;Pwd={s};Encrypt=True"
    read(t, "Billing/appsettings.Production.json", {"ConnectionStrings": {"Default": value}})


@case(b62(18))
def jdbc_url_in_stack_trace(t, r, s):
    run(
        t,
        "migrate",
        "./mvnw -q flyway:migrate",
        "[ERROR] java.sql.SQLException: No suitable driver found for "
        f"jdbc:mariadb://db.example.com/crm?user=crm&password={s}&useSSL=true\n"
        "\tat java.sql/java.sql.DriverManager.getConnection(DriverManager.java:708)",
    )


@case(chars(B62 + "*+=_-", 20))
def elasticsearch_reset_password(t, r, s):
    run(
        t,
        "I am locked out of kibana",
        "bin/elasticsearch-reset-password -u elastic -b",
        f"Password for the [elastic] user successfully reset.\nNew value: {s}",
    )


@case(hexa(40), hexa(40))
def psql_rows_of_tokens(t, r, a, b):
    run(
        t,
        "which integrations are active?",
        "psql -c 'select name, api_token from clients'",
        f"""
           name    |                api_token
        -----------+------------------------------------------
         warehouse | {a}
         frontend  | {b}
        (2 rows)""",
    )


@case(b64(30))
def snowflake_stage_credentials(t, r, s):
    write(
        t,
        "dwh/stage.sql",
        f"""
        CREATE STAGE raw URL='s3://example-raw/'
          CREDENTIALS=(AWS_KEY_ID='{b32(16, "AK", "IA")(r)}' AWS_SECRET_KEY='{s}');""",
    )


@case(human)
def dbt_profile_env_default(t, r, s):
    read(
        t,
        ".dbt/profiles.yml",
        f"""
        warehouse:
          outputs:
            prod:
              type: redshift
              user: dbt
              password: "{{{{ env_var('DBT_PASSWORD', '{s}') }}}}"
              threads: 8""",
    )


@case(b64(48))
def kafka_jaas_configuration(t, r, s):
    read(
        t,
        "stream/client.properties",
        "sasl.mechanism=PLAIN\nsasl.jaas.config="
        "org.apache.kafka.common.security.plain.PlainLoginModule required "
        f"username='{b32(16)(r)}' password='{s}';",
    )


@case(plain)
def rabbitmq_add_user(t, r, s):
    run(
        t,
        "give celery its own login",
        f"sudo rabbitmqctl add_user celery {s}",
        'Adding user "celery" ...',
    )


@case(b62(20), human)
def pgbouncer_userlist(t, r, a, b):
    read(t, "/etc/pgbouncer/userlist.txt", f'"shop" "{a}"\n"reporting" "{b}"')


@case(join(url64(43), "="))
def airflow_fernet_key(t, r, s):
    grep(
        t,
        "fernet",
        f"""
        airflow/airflow.cfg:171:fernet_key = {s}
        airflow/README.md:40:Rotate the fernet key once a year.""",
    )


@case(human)
def ldapsearch_bind_password(t, r, s):
    run(
        t,
        "is the group in the directory?",
        f"ldapsearch -x -H ldaps://ldap.example.com -D cn=admin,dc=example,dc=com -w '{s}' cn=ops",
        "# numEntries: 1",
    )


# CI configurations and logs


@case(hexa(48))
def github_secret_set_body(t, r, s):
    run(
        t,
        "add it to the repo's secrets",
        f'gh secret set DEPLOY_HOOK --body "{s}"',
        "✓ Set Actions secret DEPLOY_HOOK for example/shop",
    )


@case(uid, hexa(12, "chp", "t_"))
def github_workflow_inline_tokens(t, r, a, b):
    read(
        t,
        "web/.github/workflows/ci.yml",
        f"""
        steps:
          - run: npx cypress run --record --key {a}
          - uses: chromaui/action@v11
            with:
              projectToken: {b}""",
    )


@case(b32(29, "A"))
def github_runner_registration(t, r, s):
    run(
        t,
        "register the runner",
        f"./config.sh --unattended --url https://git.example.com/shop --token {s}",
        "√ Runner successfully added",
    )


@case(url64(20, "gl", "rt-"))
def gitlab_runner_toml(t, r, s):
    read(
        t,
        "/etc/gitlab-runner/config.toml",
        f'[[runners]]\n  name = "build"\n  token = "{s}"\n  executor = "docker"',
    )


@case(b62(24))
def gitlab_variables_api(t, r, s):
    row = {"variable_type": "env_var", "key": "REGISTRY_PASSWORD", "value": s, "masked": True}
    run(t, "which variables does the project have?", "glab api projects/41/variables", one([row]))


@case(url64(20, "gl", "pat-"))
def git_remote_with_token(t, r, s):
    url = f"https://oauth2:{s}@git.example.com/shop/api.git"
    run(t, "where does ci push?", "git remote -v", f"origin\t{url} (fetch)\norigin\t{url} (push)")


@case(hexa(32, "11"))
def jenkins_cli_auth(t, r, s):
    run(
        t,
        "start the nightly job",
        f"java -jar jenkins-cli.jar -s https://ci.example.com -auth builder:{s} build nightly",
    )


@case(hexa(32))
def jenkins_initial_admin_banner(t, r, s):
    run(
        t,
        "jenkins asks to be unlocked",
        "docker logs jenkins 2>&1 | tail",
        f"""
        Jenkins initial setup is required. An admin user has been created and a password generated.
        Please use the following password to proceed to installation:

        {s}

        This may also be found at: /var/jenkins_home/secrets/initialAdminPassword""",
    )


@case(hexa(64))
def jenkins_agent_process_list(t, r, s):
    run(
        t,
        "is the agent running?",
        "ps -eo pid,args | grep '[a]gent.jar'",
        f" 2291 java -jar agent.jar -url https://ci.example.com/ -secret {s} -name linux-2",
    )


@case(hexa(40))
def sonar_login_property(t, r, s):
    read(
        t,
        "crm/Jenkinsfile",
        f"""
        stage('Analyse') {{
            steps {{ sh 'mvn sonar:sonar -Dsonar.projectKey=crm -Dsonar.login={s}' }}
        }}""",
    )


@case(human, plain)
def macos_keychain_shell_trace(t, r, a, b):
    run(
        t,
        "why did signing fail?",
        "gh run view --log-failed",
        f"""
        ios\tSign\t2025-02-03T08:11:02.1Z + security unlock-keychain -p {b} build.keychain
        ios\tSign\t2025-02-03T08:11:02.4Z + security import dist.p12 -k build.keychain -P '{a}'
        ios\tSign\t2025-02-03T08:11:02.9Z security: SecKeychainItemImport: MAC verification failed
        """,
    )


@case(plain)
def apksigner_keystore_password(t, r, s):
    run(t, "sign the release", f"apksigner sign --ks upload.jks --ks-pass pass:{s} app-release.apk")


@case(human)
def signtool_certificate_password(t, r, s):
    edit(
        t,
        "Desktop/azure-pipelines.yml",
        "- script: echo sign",
        f'- script: signtool sign /f codesign.pfx /p "{s}" /fd SHA256 bin\\Setup.exe',
    )


@case(b36(43, "oy", "2"))
def dotnet_nuget_push(t, r, s):
    run(
        t,
        "publish the package",
        f"dotnet nuget push Billing.2.1.0.nupkg -k {s} -s public",
        "Your package was pushed.",
    )


@case(lambda r: enc(":" + b36(52)(r)))
def azure_pipeline_extra_header(t, r, s):
    t.turn(
        f'checkout fails:\n##[command]git -c http.extraheader="AUTHORIZATION: basic {s}" fetch'
        "\nfatal: Authentication failed",
        "The personal access token has probably expired.",
    )


@case(b62(32))
def pip_index_url_in_build_log(t, r, s):
    run(
        t,
        "build the image",
        "docker build --progress=plain .",
        f"""
        #8 [4/6] RUN pip install --extra-index-url https://{s}@pypi.example.com/simple -r req.txt
        #8 DONE 21.4s""",
    )


@case(b62(24))
def slack_webhook_in_pipeline(t, r, s):
    url = f"https://hooks.example.com/services/{b32(8, 'T0')(r)}/{b32(8, 'B0')(r)}/{s}"
    edit(
        t,
        "api/.circleci/config.yml",
        "      - run: make deploy",
        f"""      - run: curl -X POST -d '{{"text":"deployed"}}' {url}  # slack webhook""",
    )


@case(phrase(" "))
def gpg_batch_passphrase(t, r, s):
    write(
        t,
        "lib/ci/release.sh",
        f"""
        #!/bin/sh
        set -eu
        gpg --batch --pinentry-mode loopback --passphrase "{s}" -ab dist/lib.jar""",
    )


@case(b62(32), b62(20))
def removed_lines_in_git_diff(t, r, a, b):
    run(
        t,
        "when was that taken out?",
        "git log -p -1 -- .drone.yml",
        f"""
        @@ -12,6 +12,4 @@ steps:
             environment:
        -      COVERALLS_REPO_TOKEN: {a}
        -      BROWSERSTACK_ACCESS_KEY: {b}
        +      CI: "true"
             commands:""",
    )


@case(b62(32))
def gitleaks_finding(t, r, s):
    run(
        t,
        "the scan job is red",
        "gitleaks detect -v --no-banner",
        f"""
        Finding:     const geoKey = "{s}"
        Secret:      {s}
        RuleID:      generic-api-key
        File:        src/geo.ts""",
    )


# Source code


@case(chars(LOWER + DIGITS + "!@#$%^&*(-_=+)", 50))
def django_secret_key(t, r, s):
    read(t, "site/settings.py", f"DEBUG = False\nSECRET_KEY = '{s}'\nALLOWED_HOSTS = ['*']")


@case(human)
def python_smtp_login_arguments(t, r, s):
    write(
        t,
        "jobs/notify.py",
        f"""
        with smtplib.SMTP_SSL("smtp.example.com") as server:
            server.login("reports@example.com", "{s}")
            server.send_message(message)""",
    )


@case(plain)
def python_requests_auth_tuple(t, r, s):
    edit(t, "jobs/sync.py", "requests.get(url)", f'requests.get(url, auth=("etl", "{s}"))')


@case(b64(64))
def spark_account_key_setting(t, r, s):
    read(
        t,
        "lake/notebooks/mount.py",
        f"""
        spark.conf.set(
            "fs.azure.account.key.lake.example.com",
            "{s}",
        )""",
    )


@case(phrase("_", 3))
def node_jwt_secret_fallback(t, r, s):
    grep(
        t,
        "JWT_SECRET",
        f"""
        src/auth.js:4:const signingKey = process.env.JWT_SECRET || '{s}';
        README.md:22:Set JWT_SECRET before starting.""",
    )


@case(hexa(32))
def node_twilio_positional(t, r, s):
    read(
        t,
        "api/src/sms.js",
        f"""
        const twilio = require('twilio');
        const client = twilio('{hexa(32, "A", "C")(r)}', '{s}');""",
    )


@case(b62(99, "sk", "_li", "ve_"), b62(32, "wh", "sec_"))
def typescript_stripe_client(t, r, a, b):
    write(
        t,
        "web/lib/stripe.ts",
        f"""
        const stripe = new Stripe("{a}");
        export const verify = (body: string, sig: string) =>
          stripe.webhooks.constructEvent(body, sig, "{b}");""",
    )


@case(human)
def playwright_fills_password(t, r, s):
    t.user("use the real staging admin for the smoke test")
    write(
        t,
        "web/e2e/login.spec.ts",
        f"""
        await page.goto('https://staging.example.com/login');
        await page.getByLabel('Email').fill('admin@example.com');
        await page.getByLabel('Password').fill('{s}');""",
    )


@case(strong(14))
def java_driver_manager(t, r, s):
    read(
        t,
        "crm/src/main/java/Db.java",
        f"""
        static Connection open() throws SQLException {{
            return DriverManager.getConnection(URL, "crm_app", "{s}");
        }}""",
    )


@case(plain)
def java_keystore_char_array(t, r, s):
    edit(
        t,
        "crm/src/main/java/Tls.java",
        "keyStore.load(in, null);",
        f'keyStore.load(in, "{s}".toCharArray());',
    )


@case(b62(32))
def spring_placeholder_default(t, r, s):
    grep(
        t,
        "keycloak",
        "src/main/resources/application.properties:18:spring.security.oauth2"
        f".client.registration.keycloak.client-secret=${{KC_CLIENT:{s}}}",
    )


@case(strong(16))
def csharp_network_credential(t, r, s):
    read(
        t,
        "Billing/Mailer.cs",
        f"""
        using var client = new SmtpClient("smtp.example.com", 587)
        {{
            Credentials = new NetworkCredential("billing@example.com", "{s}"),
        }};""",
    )


@case(chars("0123456789ABCDEF", 128), chars("0123456789ABCDEF", 48))
def aspnet_machine_key(t, r, a, b):
    read(
        t,
        "Portal/Web.config",
        f'<system.web>\n  <machineKey validationKey="{a}" decryptionKey="{b}" />\n</system.web>',
    )


@case(human)
def powershell_secure_string(t, r, s):
    write(
        t,
        "ops/Join-Domain.ps1",
        f"""
        $sec = ConvertTo-SecureString '{s}' -AsPlainText -Force
        $cred = [pscredential]::new('EXAMPLE\\svc-join', $sec)
        Add-Computer -DomainName example.com -Credential $cred""",
    )


@case(human, strong(64, "!#%&()*+,./:;<>?@[]^`{|}~ "))
def wordpress_defines(t, r, a, b):
    read(
        t,
        "/var/www/wp-config.php",
        f"""
        <?php
        define( 'DB_USER', 'wp' );
        define( 'DB_PASSWORD', '{a}' );
        define( 'NONCE_SALT',       '{b}' );""",
    )


@case(plain)
def php_mysqli_arguments(t, r, s):
    grep(t, "mysqli", f"inc/db.php:3:$link = new mysqli('localhost', 'forum', '{s}', 'forum');")


@case(b62(32), b62(16))
def go_byte_slice_key_and_dsn(t, r, a, b):
    read(
        t,
        "svc/main.go",
        f"""
        var hmacKey = []byte("{a}")

        func open() (*sql.DB, error) {{
        \treturn sql.Open("mysql", "svc:{b}@tcp(db.example.com:3306)/svc?parseTime=true")
        }}""",
    )


@case(url64(43))
def swift_header_value_first(t, r, s):
    edit(
        t,
        "app/ios/Api.swift",
        'request.httpMethod = "GET"',
        f'request.httpMethod = "GET"\nrequest.setValue("{s}", forHTTPHeaderField: "X-API-Key")',
    )


@case(hexa(40))
def kotlin_build_config_field(t, r, s):
    read(
        t,
        "app/android/build.gradle.kts",
        f"""
        defaultConfig {{
            minSdk = 26
            buildConfigField("String", "CLIENT_SECRET", "\\"{s}\\"")
        }}""",
    )


@case(plain, url64(32))
def arduino_defines(t, r, a, b):
    read(
        t,
        "sensor/sensor.ino",
        f'#define WIFI_SSID "attic"\n#define WIFI_PASS "{a}"\n#define BLYNK_AUTH_TOKEN "{b}"',
    )


# HTTP traces


@case(join("reports:", human))
def curl_verbose_basic(t, r, s):
    run(
        t,
        "why 403?",
        "curl -sv -n https://api.example.com/v1/reports",
        f"""
        > GET /v1/reports HTTP/2
        > Host: api.example.com
        > authorization: Basic {enc(s)}
        >
        < HTTP/2 403""",
    )
    return [enc(s)]


@case(b62(20))
def curl_user_flag(t, r, s):
    run(
        t,
        "check the cluster",
        f"curl -su elastic:{s} https://es.example.com/_cat/health",
        "1738571000 08:23:20 logs green 3 3",
    )


@case(b36(32))
def response_sets_session_cookie(t, r, s):
    run(
        t,
        "does login work?",
        "curl -si -d @login.txt https://app.example.com/login/",
        f"""
        HTTP/1.1 302 Found
        Location: /dashboard/
        Set-Cookie: sessionid={s}; HttpOnly; Max-Age=1209600; Path=/; SameSite=Lax""",
    )


@case(url64(120, "Cf", "DJ8"))
def browser_copy_as_curl(t, r, s):
    t.turn(
        "this works in the browser but not from the script:\n"
        "curl 'https://portal.example.com/api/me' \\\n  -H 'accept: application/json' \\\n"
        f"  -b 'theme=dark; .AspNetCore.Identity.Application={s}; lang=en'",
        "The script does not send the login cookie.",
    )


@case(jwt, url64(43))
def oauth_token_response(t, r, a, b):
    run(
        t,
        "get a token",
        "curl -s -d @grant.txt https://auth.example.com/oauth/token",
        one({"access_token": a, "expires_in": 300, "refresh_token": b, "token_type": "Bearer"}),
    )


@case(url64(64))
def oauth_client_credentials_form(t, r, s):
    run(
        t,
        "try the machine login",
        "curl -s https://auth.example.com/oauth/token -d "
        f"'grant_type=client_credentials&client_id=sync&client_secret={s}&scope=read'",
        one({"error": "unauthorized_client"}),
    )


@case(hexa(32), hexa(32))
def access_log_query_keys(t, r, a, b):
    run(
        t,
        "who is hammering the proxy?",
        "tail -2 /var/log/nginx/access.log",
        f"""
        192.0.2.7 - - [03/Feb/2025:10:01:12 +0000] "GET /api/v3/queue?apikey={a} HTTP/1.1" 200 81
        192.0.2.9 - - [03/Feb/2025:10:01:13 +0000] "GET /Items?api_key={b}&limit=5 HTTP/1.1" 200 9
        """,
    )


@case(lambda r: quote(b64(32)(r), safe=""))
def azure_sas_signature(t, r, s):
    run(
        t,
        "upload the backup",
        "azcopy copy db.bak 'https://blob.example.com/backups?sp=racwdl"
        f"&se=2027-01-01T00:00:00Z&sv=2022-11-02&sr=c&sig={s}'",
        "Final Job Status: Completed",
    )


@case(url64(33, "A", "A"))
def telegram_bot_url_in_log(t, r, s):
    run(
        t,
        "the telegram bot is silent",
        "journalctl -u bot -n 1 -o cat",
        f"INFO:httpx:HTTP Request: POST https://tg.example.com/bot{r.randint(10**9, 8 * 10**9)}"
        f':{s}/getUpdates "HTTP/1.1 409 Conflict"',
    )


@case(hexa(32))
def har_header_pairs(t, r, s):
    run(
        t,
        "what does the app send?",
        "jq '.log.entries[0].request.headers' trace.har",
        [{"name": "Accept", "value": "*/*"}, {"name": "Ocp-Apim-Subscription-Key", "value": s}],
    )


@case(uid)
def splunk_authorization_scheme(t, r, s):
    run(
        t,
        "send a test event",
        "curl https://hec.example.com:8088/services/collector "
        f"""-H "Authorization: Splunk {s}" -d '{{"event":"hi"}}'""",
        '{"text":"Success","code":0}',
    )


@case(human, join("4821|", b62(40)))
def okhttp_logcat(t, r, a, b):
    tag = "02-03 10:14:07.221  8120  8177 I okhttp.OkHttpClient:"
    run(
        t,
        "login fails on the device",
        "adb logcat -d -s okhttp.OkHttpClient",
        f"""
        {tag} --> POST https://api.example.com/login
        {tag} {one({"email": "qa@example.com", "password": a})}
        {tag} --> GET https://api.example.com/me
        {tag} Authorization: Bearer {b}""",
    )
    return [a, b.split("|")[1]]


@case(plain)
def axios_error_dump(t, r, s):
    run(
        t,
        "run the importer",
        "node import.js",
        f"""
        AxiosError: Request failed with status code 500
          config: {{
            method: 'post',
            auth: {{ username: 'importer', password: '{s}' }},
            url: 'https://erp.example.com/items'
          }}""",
    )


@case(human)
def soap_username_token(t, r, s):
    read(
        t,
        "crm/logs/request.xml",
        f"""
        <wsse:UsernameToken>
          <wsse:Username>crm-sync</wsse:Username>
          <wsse:Password Type="#PasswordText">{s}</wsse:Password>
        </wsse:UsernameToken>""",
    )


@case(plain)
def ftp_verbose_dialogue(t, r, s):
    run(
        t,
        "the upload hangs",
        "curl -nv -T feed.csv ftp://ftp.example.com/in/",
        f"""
        < 220 Ready
        > USER feeds
        < 331 Please specify the password.
        > PASS {s}
        < 230 Login successful.""",
    )


@case(b62(36))
def postman_environment(t, r, s):
    values = [
        {"key": "baseUrl", "value": "https://api.example.com", "type": "default"},
        {"key": "partnerKey", "value": s, "type": "secret"},
    ]
    read(t, "api/prod.postman_environment.json", {"name": "prod", "values": values})


@case(hexa(48))
def jupyter_server_url(t, r, s):
    run(
        t,
        "where is my notebook?",
        "jupyter server list",
        f"Currently running servers:\nhttp://gpu.example.com:8888/?token={s} :: /home/dev/nb",
    )


@case(b32(32))
def totp_enrolment_response(t, r, s):
    uri = f"otpauth://totp/Shop:ops@example.com?secret={s}&issuer=Shop"
    run(t, "enrol the ops account", "http -b POST api.example.com/mfa/enrol", {"uri": uri})


@case(b62(40))
def python_http_client_debug(t, r, s):
    run(
        t,
        "turn on wire logging",
        "python fetch.py --debug",
        rf"send: b'GET /v2/rates HTTP/1.1\r\nHost: fx.example.com\r\nx-api-key: {s}\r\n\r\n'"
        "\n"
        r"reply: 'HTTP/1.1 429 Too Many Requests\r\n'",
    )


@case(strong(24, "!#%*-_"))
def grpc_admin_secret_metadata(t, r, s):
    run(
        t,
        "list the tenants",
        f"grpcurl -H 'x-admin-secret: {s}' rpc.example.com:443 Tenants/List",
        {"tenants": []},
    )


# Chat


@case(b62(32))
def bare_answer_to_key_question(t, r, s):
    t.turn("hook up the embeddings", "I need your Mistral API key for that. Could you paste it?")
    t.turn(s, "Thanks, I will put it in the environment file.")


@case(plain)
def bare_answer_to_sudo_question(t, r, s):
    sh(t, "sudo -n apt-get install nginx", "sudo: a password is required")
    t.assistant("sudo wants a password. What is it, or would you rather run this yourself?")
    t.turn(f"it's {s}", "Installing now.")


@case(human)
def password_in_a_sentence(t, r, s):
    t.turn(f"ssh into the nas as admin, the password is {s} and then check the pool", "On it.")


@case(human)
def login_with_slash(t, r, s):
    t.turn(f"you can log in to staging with qa@example.com / {s}", "I will try the checkout.")


@case(plain)
def terse_user_and_pw(t, r, s):
    t.turn(f"router is 192.0.2.1, user admin pw {s}. can u see why dhcp is broken", "Looking.")


@case(strong(20))
def claude_reports_generated_password(t, r, s):
    t.turn("set up grafana", f"Grafana is running.\n\n- **User:** `admin`\n- **Password:** `{s}`")


@case(human, b62(20))
def claude_table_of_logins(t, r, a, b):
    t.turn(
        "summarise what you set up",
        text(f"""
        | Service | User | Password |
        |---|---|---|
        | Portainer | admin | `{a}` |
        | Postgres | immich | `{b}` |"""),
    )


@case(hexa(32))
def claude_warns_about_key(t, r, s):
    t.turn(
        "review this branch",
        f"One serious problem: the Algolia admin key (`{s}`) is "
        "hardcoded in `search.ts`. Rotate it, since it is already in the history.",
    )


@case(uid)
def uuid_key_pasted_on_next_line(t, r, s):
    t.turn(f"here's the postmark server token for prod:\n\n{s}\n\nsend a test mail", "Sending.")


@case(human, plain)
def password_changed_from_to(t, r, a, b):
    t.turn(f"I changed the db password from {a} to {b}, update the configs", "Updating them.")


@case(url64(40))
def key_before_its_description(t, r, s):
    t.turn(f"{s} <- that's the new cloudflare token, the old one expired", "I will swap it in.")


@case(human)
def correction_of_mistyped_password(t, r, s):
    t.assistant("The server answered `Access denied for user 'shop'`. Is the password right?")
    t.turn(f"oops sorry, try {s}", "That one works.")


@case(phrase(" ", 5))
def backup_passphrase_in_quotes(t, r, s):
    t.turn(f'the borg passphrase is "{s}", restore last night\'s /etc', "Restoring.")


@case(join(url64(93, "sk-", "ant-", "api", "03-"), "AA"))
def key_in_queued_prompt(t, r, s):
    t.turn("run the evaluation", "Starting it.")
    t.queued(f"use this one instead, the other is out of credit {s}")


@case(hexa(64))
def generated_secret_then_repeated(t, r, s):
    t.user("generate a signing secret for the webhooks")
    sh(t, "openssl rand -hex 32", s)
    t.assistant(f"Paste this into the dashboard:\n\n```\n{s}\n```")


@case(human)
def password_given_in_german(t, r, s):
    t.turn(f"Das Passwort für die Datenbank ist {s}, bitte spiel den Dump ein", "Mache ich.")


@case(*[join(hexa(5), "-", hexa(5))] * 3)
def recovery_codes_pasted(t, r, a, b, c):
    t.turn(f"put my 2FA recovery codes in the pass store:\n{a}\n{b}\n{c}", "Storing them.")


@case(strong(14))
def forwarded_vendor_message(t, r, s):
    t.turn(
        f"the vendor sent this:\n> Host: sftp.example.com\n> Login: shop_feed\n> Pass: {s}\n"
        "write the upload job",
        "I will read the login from the environment.",
    )


@case(plain)
def password_reused_without_label(t, r, s):
    t.turn(f"the archive's password is {s}", "Unpacking it.")
    sh(t, f"unzip -P {s} export.zip", "  inflating: orders.csv")
    t.assistant(f"`{s}` worked. There is one file, orders.csv.")


@case(b62(34, "h", "f_"))
def token_handed_to_agent(t, r, s):
    job = {
        "description": "Fetch the model",
        "subagent_type": "general-purpose",
        "prompt": f"Download the gated model. Authenticate with {s} and report its size.",
    }
    t.user("get the weights in the background")
    t.tool("Task", job, "Downloaded 4.1 GB.")


# Strings that must survive


def literal(*strings):
    return harmless(*map(join, strings))


@harmless(hexa(40), hexa(7))
def commit_hashes(t, r, a, b):
    run(
        t,
        "what changed?",
        "git log -1 && git rev-parse --short HEAD~1",
        f"commit {a}\n\n    Rotate the token on password change\n{b}",
    )


@harmless(hexa(64))
def release_checksum(t, r, s):
    run(t, "verify the download", "sha256sum vault_1.18.zip", f"{s}  vault_1.18.zip")


@harmless(hexa(64))
def image_digest(t, r, s):
    run(t, "pin the image", "docker pull registry.example.com/auth:2", f"Digest: sha256:{s}")


@harmless(b64(64))
def lockfile_integrity(t, r, s):
    read(
        t,
        "web/package-lock.json",
        {"node_modules/jsonwebtoken": {"version": "9.0.2", "integrity": f"sha512-{s}"}},
    )


@harmless(b64(32))
def go_sum_line(t, r, s):
    grep(t, "oauth2", f"go.sum:88:example.com/x/oauth2 v0.21.0 h1:{s}")


@harmless(uid, uid)
def azure_subscription_and_tenant(t, r, a, b):
    run(t, "which subscription?", "az account show", {"id": a, "name": "dev", "tenantId": b})


@harmless(uid, hexa(32))
def request_and_trace_ids(t, r, a, b):
    run(
        t,
        "find the failure",
        "tail -1 api.log",
        f'level=warn msg="invalid token" request_id={a} trace_id={b}',
    )


@literal("test_password_reset_token_expires_after_24h", "test_api_key_v2_rejects_bad_sha256")
def pytest_names(t, r, a, b):
    run(t, "run the tests", "pytest -v", f"tests/auth.py::{a} PASSED\ntests/auth.py::{b} FAILED")


@literal("ValidateToken_WhenSecretIsRotated_Returns401")
def dotnet_test_name(t, r, s):
    run(t, "run the tests", "dotnet test", f"  Failed Billing.Tests.AuthTests.{s} [41 ms]")


@literal("${{ secrets.NPM_PUBLISH_TOKEN }}")
def workflow_secret_reference(t, r, s):
    write(t, "web/.github/workflows/release.yml", f"env:\n  NODE_AUTH_TOKEN: {s}")


@literal("<your-api-key>", "YOUR_TOKEN_HERE")
def readme_placeholders(t, r, a, b):
    write(t, "web/README.md", f"export API_KEY={a}\ncurl -H 'Authorization: Bearer {b}' $URL")


@literal("${POSTGRES_PASSWORD}", "/run/secrets/db_root_password")
def compose_references(t, r, a, b):
    read(
        t,
        "shop/compose.yaml",
        f"environment:\n  DB_URL: postgres://shop:{a}@db/shop\n  MYSQL_ROOT_PASSWORD_FILE: {b}",
    )


@literal("random_password.db.result", "var.cloudflare_api_token")
def terraform_references(t, r, a, b):
    edit(t, "infra/main.tf", "  # todo", f"  password  = {a}\n  api_token = {b}")


@literal("(sensitive value)", "(known after apply)")
def terraform_masked_plan(t, r, a, b):
    run(t, "plan it", "terraform plan", f"+ password   = {a}\n+ secret_arn = {b}")


@literal("orders-db-credentials", "wildcard-example-com-tls")
def kubernetes_secret_names(t, r, a, b):
    read(t, "infra/values.yaml", f"auth:\n  existingSecret: {a}\ntls:\n  - secretName: {b}")


@harmless(join("token-service-", hexa(10), "-", b36(5)))
def pod_name(t, r, s):
    run(t, "is it up?", "kubectl get pods", f"NAME   READY   STATUS\n{s}   1/1   Running")


@literal('form.cleaned_data["new_password1"]', "secrets.token_urlsafe(32)")
def python_expressions(t, r, a, b):
    read(t, "site/views.py", f"password = {a}\ntoken = {b}")


@literal("z.string().min(12)", "Promise<AccessToken>")
def typescript_types(t, r, a, b):
    read(t, "web/src/auth.ts", f"const schema = {{ password: {a} }};\nlet token: {b};")


@literal("CancellationToken.None", "_options.Value.ClientSecret")
def csharp_members(t, r, a, b):
    edit(t, "Billing/Client.cs", "// todo", f"var token = {a};\nvar secret = {b};")


@literal("BCryptPasswordEncoder", "OAuth2AuthorizedClientServiceImpl")
def java_class_names(t, r, a, b):
    read(t, "crm/Security.java", f"var passwordEncoder = new {a}(12);\nprivate {b} tokens;")


@literal("required|string|min:8|confirmed")
def laravel_validation_rule(t, r, s):
    read(t, "shop/RegisterRequest.php", f"return [\n    'password' => '{s}',\n];")


@literal("Forgot your password?", "Must be at least 12 characters")
def translation_strings(t, r, a, b):
    read(t, "web/locales/en.json", {"forgotPassword": a, "passwordHint": b})


@literal("128000", "cl100k_base")
def model_token_settings(t, r, a, b):
    write(t, "ml/config.yaml", f"max_tokens: {a}\ntokenizer: {b}")


@harmless(b64(32, b"\0\0\0\x0bssh-ed25519\0\0\0 "))
def ssh_public_key(t, r, s):
    run(t, "show my public key", "cat ~/.ssh/id_ed25519.pub", f"ssh-ed25519 {s} dev@example.com")


@harmless(chars(B62 + "+/", 43))
def host_key_fingerprint(t, r, s):
    t.turn(f"ssh says: ED25519 key fingerprint is SHA256:{s}. ok?", "Compare it with the console.")


@harmless(chars("0123456789ABCDEF", 40))
def gpg_key_fingerprint(t, r, s):
    run(t, "trust the repository", f"gpg --keyserver keys.example.com --recv-keys {s}")


@harmless(hexa(17, "i-"), hexa(17, "sg-"), uid)
def aws_resource_ids(t, r, a, b, c):
    run(t, "describe the box", "./describe.sh", {"InstanceId": a, "GroupId": b, "KmsKeyId": c})


@harmless(join("exports/2025/02/part-00000-", uid, ".snappy.parquet"))
def s3_object_key(t, r, s):
    run(t, "list the export", "aws s3api list-objects-v2 --bucket lake", {"Contents": [{"Key": s}]})


@harmless(join("Linux-gradle-", hexa(64)))
def ci_cache_key(t, r, s):
    run(t, "was the cache hit?", "gh run view --log | grep Cache", f"Cache restored from key: {s}")


@literal("/etc/ssl/private/shop-2025.key", "/home/dev/.config/gcloud/etl-sa.json")
def paths_to_credentials(t, r, a, b):
    read(t, "ops/env.sh", f"export TLS_PRIVATE_KEY={a}\nexport GOOGLE_APPLICATION_CREDENTIALS={b}")


@harmless(join("PasswordReset-", url64(8), ".js"))
def bundle_file_name(t, r, s):
    run(t, "build it", "npx vite build", f"dist/assets/{s}   4.12 kB │ gzip: 1.70 kB")


@harmless(hexa(12), join("20250203101500_add_reset_token_to_users"))
def migration_names(t, r, a, b):
    run(t, "migrate both", "make migrate", f"Running upgrade -> {a}, add api_key\nApplied {b}")


@literal("8080:80", "build/secrets-report", "2222")
def other_meanings_of_dash_p(t, r, a, b, c):
    run(t, "start it", f"mkdir -p {b} && docker run -d -p {a} nginx && ssh -p {c} example.com true")


@literal("expired", "stored in the team vault")
def prose_about_passwords(t, r, a, b):
    t.turn(f"the token is {a} and the password is {b}", "Then please log in again yourself.")


@literal("prohibit-password", "PasswordAuthentication no")
def sshd_settings(t, r, a, b):
    read(t, "/etc/ssh/sshd_config", f"PermitRootLogin {a}\n{b}")


@literal("VARCHAR(255)", "idx_users_api_key_2")
def sql_schema(t, r, a, b):
    write(
        t,
        "db/schema.sql",
        f"CREATE TABLE users (password {a}, api_key TEXT);\nCREATE INDEX {b} ON users(api_key);",
    )


@literal("https://auth.example.com/oauth2/v2.0/token", "client_secret_basic")
def openid_discovery(t, r, a, b):
    run(
        t,
        "show the client",
        "cat client.json",
        {"token_endpoint": a, "token_endpoint_auth_method": b},
    )


@harmless(lambda r: uid(r).upper(), chars("0123456789ABCDEF", 24))
def xcode_identifiers(t, r, a, b):
    run(t, "which simulator?", "xcrun simctl list devices booted", f"iPhone 16 ({a}) (Booted)")
    grep(t, "Keychain", f"project.pbxproj:41:\t\t{b} /* Keychain.swift in Sources */,")


@harmless(hexa(16))
def dotnet_public_key_token(t, r, s):
    t.turn(f"Could not load 'Billing.Core, Version=4.0.0.0, PublicKeyToken={s}'", "Add a redirect.")


@harmless(hexa(40))
def commit_as_answer_to_question(t, r, s):
    t.turn("the token refresh broke", "Which commit last worked?")
    t.turn(s, "I will bisect from there.")


@literal("{{ vault_db_password }}", "op://infra/postgres/password")
def secret_manager_references(t, r, a, b):
    read(t, "ops/group_vars/all.yml", f'db_password: "{a}"\nbackup_password: {b}')


@harmless(hexa(32), uid)
def etag_and_idempotency_key(t, r, a, b):
    run(
        t,
        "retry the order",
        f"curl -si -H 'Idempotency-Key: {b}' https://api.example.com/orders",
        f'HTTP/2 200\netag: "{a}"',
    )

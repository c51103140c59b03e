"""A fourth set like `first.py`, written without sight of the others or of the rules."""

import base64
import json
import string
import textwrap
import uuid
from urllib.parse import quote

CASES, HARMLESS = [], []
LOW, UP, DIG = string.ascii_lowercase, string.ascii_uppercase, string.digits
B62 = LOW + UP + DIG
URL = B62 + "-_"
WORDS = """amber anchor badger basket biscuit cactus canyon copper cricket dragon falcon fennel
garden glacier harbor igloo jungle kettle lantern lemon magnet mango meadow monkey nutmeg orbit
otter pancake pepper pickle pirate purple rabbit rocket saddle summer thunder tiger tulip velvet
waffle walnut winter wizard yellow zebra""".split()


def case(f):
    CASES.append(f)
    return f


def harmless(f):
    HARMLESS.append(f)
    return f


def rs(rng, n, alphabet=B62):
    return "".join(rng.choices(alphabet, k=n))


def hx(rng, n):
    return rs(rng, n, "0123456789abcdef")


def enc(x):
    return base64.b64encode(x.encode() if isinstance(x, str) else x).decode()


def encurl(x):
    return enc(x).replace("+", "-").replace("/", "_").rstrip("=")


def b64(rng, n):
    return enc(rng.randbytes(n))


def uid(rng):
    return str(uuid.UUID(int=rng.getrandbits(128), version=4))


def js(x):
    return json.dumps(x, indent=2)


def one(x):
    return json.dumps(x, separators=(",", ":"))


def phrase(rng, n=4, sep="-"):
    return sep.join(rng.sample(WORDS, n))


def body(rng, n, head=b"", w=64):
    return textwrap.wrap(enc(head + rng.randbytes(n)), w)


def key_lines(rng):
    return body(rng, 1212, b"\x30\x82\x04\xbc\x02\x01")


def pem(kind, rows):
    return "\n".join([f"-----BEGIN {kind}-----", *rows, f"-----END {kind}-----"])


def gen(rng, n=18, symbols="!#%*+-_^"):
    """A generated password."""
    rest = [*rs(rng, n - 4, B62 + symbols), rng.choice(symbols), rng.choice(DIG), rng.choice(UP)]
    rng.shuffle(rest)
    return rng.choice(LOW + UP) + "".join(rest)


def human(rng, ends=("", "!", "#", "")):
    """A password that a person chose."""
    a, b = rng.sample(WORDS, 2)
    leet = a.title().translate(str.maketrans("aeio", "4310"))
    forms = [
        f"{a.title()}{rng.randint(2015, 2025)}",
        f"{a}{b}{rng.randint(1, 99)}",
        f"{a.title()}{b.title()}{rng.randint(1, 999)}",
        f"{leet}_{b}",
    ]
    return rng.choice(forms) + rng.choice(ends)


def plain(rng):
    return human(rng, ("",))


def jwt(rng, alg="RS256", **claims):
    head, data = one({"alg": alg, "typ": "JWT"}), one({"sub": uid(rng), **claims})
    return ".".join(map(encurl, (head, data, rng.randbytes(32 if alg == "HS256" else 256))))


def numbered(text, sep):
    return "\n".join(f"{i:6}{sep}{x}" for i, x in enumerate(text, 1))


def use(t, name, input, result, secrets):
    if t.parent is None:
        t.user("Carry on with the staging setup, please.")
    t.tool(name, input, result)
    t.assistant("That step is done.")
    return [secrets] if isinstance(secrets, str) else list(secrets)


# Each of these takes the strings to return, and returns them as a list.
def sh(t, s, command, *out):
    return use(t, "Bash", {"command": command}, "\n".join(out), s)


def grep(t, s, pattern, *out):
    return use(t, "Grep", {"pattern": pattern}, "\n".join(out), s)


def full(path):
    return path.replace("~", "/home/dev") if path[0] in "/~" else f"/srv/app/{path}"


def read(t, s, path, *lines):
    text = numbered("\n".join(lines).split("\n"), "\t→"[len(path) % 2])
    return use(t, "Read", {"file_path": full(path)}, text, s)


def write(t, s, path, *lines):
    input = {"file_path": full(path), "content": "\n".join(lines) + "\n"}
    return use(t, "Write", input, f"File created successfully at: {full(path)}", s)


def edit(t, s, path, old, new):
    input = {"file_path": full(path), "old_string": old, "new_string": new}
    return use(t, "Edit", input, f"The file {full(path)} has been updated.", s)


def chat(t, s, *turns):
    for i, text in enumerate(turns):
        (t.assistant if i % 2 else t.user)(text)
    if len(turns) % 2:
        t.assistant("Thanks, I'll go on from there.")
    return [s] if isinstance(s, str) else list(s)


# ---- Cloud CLIs


@case
def aws_assume_role_text_output(t, rng):
    a, b = b64(rng, 30), "IQoJb3JpZ2lu" + "X2Vj" + b64(rng, 400)
    return sh(
        t,
        [a, b],
        "aws sts assume-role --role-arn $ROLE --role-session-name d --output text",
        f"CREDENTIALS\t{'AS' + 'IA' + rs(rng, 16, UP)}\t2025-03-04T11:02:10+00:00\t{a}\t{b}",
    )


@case
def aws_configure_set(t, rng):
    s = b64(rng, 30)
    return sh(t, s, f"aws configure set aws_secret_access_key {s} --profile staging")


@case
def aws_secrets_manager_nested_json(t, rng):
    s = gen(rng, 28, "!#$*()<>?[]|~:")
    return sh(
        t,
        s,
        "aws secretsmanager get-secret-value --secret-id prod/orders",
        js(
            {
                "Name": "prod/orders",
                "VersionId": uid(rng),
                "SecretString": one({"username": "orders", "password": s}),
            }
        ),
    )


@case
def aws_ssm_decrypted_parameter(t, rng):
    s = gen(rng)
    return sh(
        t,
        s,
        "aws ssm get-parameter --name /prod/smtp/pass --with-decryption",
        js({"Parameter": {"Name": "/prod/smtp/pass", "Type": "SecureString", "Value": s}}),
    )


@case
def aws_cognito_user_password_auth(t, rng):
    s = human(rng)
    return sh(
        t,
        s,
        "aws cognito-idp initiate-auth --auth-flow USER_PASSWORD_AUTH --client-id $ID"
        f" --auth-parameters 'USERNAME=qa@example.com,PASSWORD={s}'",
        "User is not confirmed",
    )


@case
def azure_service_principal(t, rng):
    s = rs(rng, 3) + "8Q" + "~" + rs(rng, 34, URL + ".~")
    return sh(
        t,
        s,
        "az ad sp create-for-rbac -n deployer",
        js({"appId": uid(rng), "displayName": "deployer", "password": s, "tenant": uid(rng)}),
    )


@case
def azure_storage_keys_table(t, rng):
    a, b = (b64(rng, 57) + "+A" + "St" + rs(rng, 5) + "A==" for _ in "ab")
    return sh(
        t,
        [a, b],
        "az storage account keys list -n stgassets -o table",
        "KeyName    Permissions    Value",
        "---------  -------------  " + "-" * 88,
        f"key1       FULL           {a}",
        f"key2       FULL           {b}",
    )


@case
def azure_cognitive_keys(t, rng):
    a, b = hx(rng, 32), hx(rng, 32)
    return sh(
        t, [a, b], "az cognitiveservices account keys list -n ocr -g ml", js({"key1": a, "key2": b})
    )


@case
def azure_keyvault_bare_value(t, rng):
    s = gen(rng, 24)
    return sh(t, s, "az keyvault secret show --vault-name kv -n sql-admin --query value -o tsv", s)


@case
def gcloud_print_access_token(t, rng):
    s = "ya" + "29.a0" + rs(rng, 210, URL)
    return sh(t, s, "gcloud auth print-access-token", s)


@case
def gcloud_secret_from_stdin(t, rng):
    s = human(rng)
    return sh(
        t,
        s,
        f"printf '%s' '{s}' | gcloud secrets create db-password --data-file=-",
        "Created version [1] of the secret [db-password].",
    )


@case
def gcloud_storage_hmac(t, rng):
    s = b64(rng, 30)
    return sh(
        t,
        s,
        "gsutil hmac create backup@example.com",
        f"Access ID:   GOOG1E{rs(rng, 55, UP + '234567')}",
        f"Secret:      {s}",
    )


@case
def heroku_config_listing(t, rng):
    a, b = hx(rng, 64), hx(rng, 128)
    return sh(
        t,
        [a, b],
        "heroku config -a shop",
        "=== shop Config Vars",
        "",
        f"DATABASE_URL:     postgres://u{rs(rng, 13, LOW)}:{a}@db.example.com:5432/d8",
        "RAILS_ENV:        production",
        f"SECRET_KEY_BASE:  {b}",
    )


@case
def fly_deploy_token(t, rng):
    s = "fm" + "2_lJPE" + b64(rng, 330)
    return sh(t, s, "fly tokens create deploy -x 720h", "Fly" + "V1 " + s)


@case
def doctl_database_users(t, rng):
    a, b = ("AV" + "NS_" + rs(rng, 19, URL) for _ in "ab")
    return sh(
        t,
        [a, b],
        "doctl databases user list $DB",
        "Name       Role       Password",
        f"doadmin    primary    {a}",
        f"app        normal     {b}",
    )


@case
def hetzner_server_root_password(t, rng):
    s = rs(rng, 20)
    return sh(
        t,
        s,
        "hcloud server create --name web1 --type cx22 --image debian-12",
        "Server 48211907 created",
        "IPv4: 203.0.113.24",
        f"Root password: {s}",
    )


@case
def openstack_application_credential(t, rng):
    s = encurl(rng.randbytes(64))
    rows = {"Field": "Value", "id": hx(rng, 32), "name": "ci", "roles": "member", "secret": s}
    return sh(
        t,
        s,
        "openstack application credential create ci",
        *(f"| {k:12} | {v:86} |" for k, v in rows.items()),
    )


@case
def minio_alias_positional(t, rng):
    s = rs(rng, 40)
    return sh(
        t,
        s,
        f"mc alias set store https://s3.example.com {rs(rng, 20, UP + DIG)} {s}",
        "Added `store` successfully.",
    )


# ---- Kubernetes, Helm, Docker


@case
def kube_secret_yaml(t, rng):
    a, b = enc(human(rng)), enc(hx(rng, 32))
    return sh(
        t,
        [a, b],
        "kubectl get secret app -o yaml",
        "apiVersion: v1",
        "data:",
        f"  db-pass: {a}",
        f"  signing: {b}",
        "kind: Secret",
        "metadata:",
        "  name: app",
    )


@case
def kube_argocd_decoded_password(t, rng):
    s = rs(rng, 16)
    return sh(
        t,
        s,
        "kubectl -n argocd get secret argocd-initial-admin-secret"
        " -o jsonpath='{.data.password}' | base64 -d",
        s,
    )


@case
def kube_secret_from_literal(t, rng):
    s = gen(rng)
    return sh(
        t,
        s,
        f"kubectl create secret generic smtp --from-literal=user=mailer --from-literal=pass='{s}'",
        "secret/smtp created",
    )


@case
def kube_env_name_value_pair(t, rng):
    s = human(rng)
    return read(
        t,
        s,
        "k8s/keycloak.yaml",
        "        env:",
        "        - name: KC_DB_USERNAME",
        "          value: keycloak",
        "        - name: KC_DB_PASSWORD",
        f'          value: "{s}"',
    )


@case
def kubeconfig_client_key(t, rng):
    s = enc(pem("RSA PRIV" + "ATE KEY", key_lines(rng)))
    return sh(
        t,
        s,
        "kubectl config view --raw | tail -4",
        "users:",
        "- name: kind-dev",
        "  user:",
        f"    client-key-data: {s}",
    )


@case
def kubeadm_join_command(t, rng):
    a, b = rs(rng, 6, LOW + DIG) + "." + rs(rng, 16, LOW + DIG), hx(rng, 64)
    return sh(
        t,
        [a, b],
        "tail -3 kubeadm-init.log",
        f"  kubeadm join cp.example.com:6443 --token {a} \\",
        f"\t--discovery-token-ca-cert-hash sha256:{hx(rng, 64)} \\",
        f"\t--control-plane --certificate-key {b}",
    )


@case
def k3s_node_token(t, rng):
    s = hx(rng, 32)
    return sh(
        t, s, "sudo cat /var/lib/rancher/k3s/server/node-token", f"K10{hx(rng, 64)}::server:{s}"
    )


@case
def kube_describe_pod_environment(t, rng):
    s = rs(rng, 32)
    return sh(
        t,
        s,
        "kubectl describe pod mq-0",
        "    Environment:",
        "      RABBITMQ_USE_LONGNAME:   true",
        f"      RABBITMQ_ERLANG_COOKIE:  {s}",
    )


@case
def kube_encryption_configuration(t, rng):
    s = b64(rng, 32)
    return write(
        t,
        s,
        "enc.yaml",
        "kind: EncryptionConfiguration",
        "resources:",
        "  - providers:",
        "      - aescbc:",
        "          keys:",
        "            - name: key1",
        f"              secret: {s}",
    )


@case
def helm_set_list(t, rng):
    a, b = plain(rng), rs(rng, 20)
    return sh(
        t,
        [a, b],
        "helm upgrade -i db bitnami/mariadb --set "
        f"auth.rootPassword={a},auth.replicationPassword={b},architecture=replication",
        "STATUS: deployed",
    )


@case
def helm_airflow_values(t, rng):
    a, b = encurl(rng.randbytes(32)) + "=", hx(rng, 32)
    return sh(
        t,
        [a, b],
        "helm get values airflow",
        "USER-SUPPLIED VALUES:",
        "executor: CeleryExecutor",
        f"fernetKey: {a}",
        f"webserverSecretKey: {b}",
    )


@case
def docker_config_auth(t, rng):
    s = enc("deploy:" + gen(rng))
    return read(t, s, "~/.docker/config.json", js({"auths": {"reg.example.com": {"auth": s}}}))


@case
def docker_login_piped(t, rng):
    s = gen(rng)
    return sh(
        t, s, f"echo '{s}' | docker login reg.example.com -u ci --password-stdin", "Login Succeeded"
    )


@case
def docker_inspect_env_slice(t, rng):
    s = plain(rng)
    return sh(
        t,
        s,
        "docker inspect -f '{{.Config.Env}}' graph",
        f"[NEO4J_AUTH=neo4j/{s} PATH=/var/lib/neo4j/bin:/usr/bin NEO4J_EDITION=community]",
    )


@case
def compose_command_array(t, rng):
    s = rs(rng, 24)
    return write(
        t,
        s,
        "compose.yaml",
        "services:",
        "  cache:",
        "    image: redis:7",
        f'    command: ["redis-server", "--appendonly", "yes", "--requirepass", "{s}"]',
    )


@case
def compose_default_value(t, rng):
    s = plain(rng)
    return edit(
        t,
        s,
        "compose.prod.yaml",
        "      - GF_SECURITY_ADMIN_PASSWORD",
        "      - GF_SECURITY_ADMIN_PASSWORD=${GRAFANA_PW:-" + s + "}",
    )


@case
def dockerfile_chpasswd(t, rng):
    s = human(rng)
    return read(
        t,
        s,
        "Dockerfile",
        "FROM debian:12",
        "RUN useradd -m deploy",
        f"RUN echo 'deploy:{s}' | chpasswd",
        "EXPOSE 22",
    )


@case
def swarm_unlock_key(t, rng):
    s = "SWM" + "KEY-1-" + b64(rng, 32).rstrip("=")
    return sh(
        t,
        s,
        "docker swarm update --autolock=true",
        "Swarm updated.",
        "To unlock a swarm manager after it restarts, run the `docker swarm unlock`",
        "command and provide the following key:",
        "",
        f"    {s}",
    )


# ---- Infrastructure tools


@case
def terraform_tfvars(t, rng):
    a, b = gen(rng, 20, "!#$%&*()"), rs(rng, 40, URL)
    return read(
        t,
        [a, b],
        "prod.tfvars",
        'region               = "eu-west-1"',
        f'rds_master_pwd       = "{a}"',
        f'cloudflare_api_token = "{b}"',
    )


@case
def terraform_state_random_password(t, rng):
    s = gen(rng, 24, "!@#$%*()-_=+[]{}:?")
    return sh(
        t,
        s,
        "terraform state pull | jq '.resources[3]'",
        js(
            {
                "mode": "managed",
                "type": "random_password",
                "name": "db",
                "instances": [
                    {"attributes": {"id": "none", "length": 24, "result": s, "special": True}}
                ],
            }
        ),
    )


@case
def terraform_output_json(t, rng):
    s = rs(rng, 32)
    return sh(
        t,
        s,
        "terraform output -json",
        js({"redis_auth_token": {"sensitive": True, "type": "string", "value": s}}),
    )


@case
def terraform_plan_changed_value(t, rng):
    a, b = hx(rng, 32), hx(rng, 32)
    return sh(
        t,
        [a, b],
        "terraform plan -no-color",
        "          ~ variables = {",
        f'              ~ "DD_API_KEY" = "{a}" -> "{b}"',
        "            }",
        "",
        "Plan: 0 to add, 1 to change, 0 to destroy.",
    )


@case
def terraform_variable_default(t, rng):
    s = human(rng)
    return read(
        t,
        s,
        "variables.tf",
        'variable "vsphere_password" {',
        "  type      = string",
        "  sensitive = true",
        f'  default   = "{s}"',
        "}",
    )


@case
def vault_operator_init(t, rng):
    keys, root = [b64(rng, 33) for _ in range(3)], "hv" + "s." + rs(rng, 24)
    return sh(
        t,
        [*keys, root],
        "vault operator init -key-shares=3 -key-threshold=2",
        *(f"Unseal Key {i}: {k}" for i, k in enumerate(keys, 1)),
        "",
        f"Initial Root Token: {root}",
    )


@case
def vault_approle_secret_id(t, rng):
    s = uid(rng)
    return sh(
        t,
        s,
        "vault write -f auth/approle/role/ci/secret-id",
        "Key                   Value",
        "---                   -----",
        f"secret_id             {s}",
        f"secret_id_accessor    {uid(rng)}",
        "secret_id_ttl         0s",
    )


@case
def consul_gossip_and_acl(t, rng):
    a, b = b64(rng, 32), uid(rng)
    return read(
        t,
        [a, b],
        "/etc/consul.d/consul.hcl",
        'datacenter = "dc1"',
        f'encrypt = "{a}"',
        "acl {",
        "  tokens {",
        f'    initial_management = "{b}"',
        "  }",
        "}",
    )


@case
def nomad_acl_bootstrap(t, rng):
    s = uid(rng)
    return sh(
        t,
        s,
        "nomad acl bootstrap",
        f"Accessor ID  = {uid(rng)}",
        f"Secret ID    = {s}",
        "Name         = Bootstrap Token",
        "Type         = management",
    )


@case
def ansible_inventory(t, rng):
    a, b = plain(rng), gen(rng, 14, "!%^")
    return read(
        t,
        [a, b],
        "hosts.ini",
        "[web]",
        f"web1.example.com ansible_user=ops ansible_ssh_pass={a} ansible_become_pass={b}",
    )


@case
def ansible_vault_password_file(t, rng):
    s = phrase(rng)
    return write(t, s, ".vault_pass", s)


@case
def pulumi_config_secret(t, rng):
    s = gen(rng)
    return sh(t, s, f"pulumi config set --secret dbPassword '{s}' --stack prod")


@case
def cloudformation_parameter(t, rng):
    s = plain(rng)
    return sh(
        t,
        s,
        "aws cloudformation create-stack --stack-name db --template-body file://db.yml"
        f" --parameters ParameterKey=DBPassword,ParameterValue={s}",
    )


@case
def wireguard_keys(t, rng):
    a, b = b64(rng, 32), b64(rng, 32)
    return sh(
        t,
        [a, b],
        "sudo wg showconf wg0",
        "[Interface]",
        f"PrivateKey = {a}",
        "",
        "[Peer]",
        f"PublicKey = {b64(rng, 32)}",
        f"PresharedKey = {b}",
        "AllowedIPs = 10.8.0.2/32",
    )


@case
def ipsec_preshared_key(t, rng):
    s = rs(rng, 32)
    return read(t, s, "/etc/ipsec.secrets", f'203.0.113.4 198.51.100.7 : PSK "{s}"')


@case
def ipmitool_password_flag(t, rng):
    s = rs(rng, 10, UP)
    return sh(
        t,
        s,
        f"ipmitool -I lanplus -H bmc3.example.com -U ADMIN -P {s} power status",
        "Chassis Power is on",
    )


@case
def ceph_keyring(t, rng):
    s = enc(b"\x01\x00" + rng.randbytes(8) + b"\x10\x00" + rng.randbytes(16))
    return sh(
        t,
        s,
        "ceph auth get client.rbd",
        "[client.rbd]",
        f"\tkey = {s}",
        '\tcaps mon = "profile rbd"',
    )


@case
def age_identity_for_sops(t, rng):
    bech = "qpzry9x8gf2tvdw0s3jn54khce6mua7l"
    s = "AGE-SEC" + "RET-KEY-1" + rs(rng, 58, bech).upper()
    return sh(t, s, "age-keygen", f"# public key: age1{rs(rng, 58, bech)}", s)


# ---- Dotfiles and credential files


@case
def netrc_entries(t, rng):
    a, b = uid(rng), human(rng)
    return read(
        t,
        [a, b],
        "~/.netrc",
        "machine api.example.com",
        "  login dev@example.com",
        f"  password {a}",
        f"machine ftp.example.com login upload password {b}",
    )


@case
def pgpass_entry(t, rng):
    s = human(rng)
    return read(t, s, "~/.pgpass", f"db.example.com:5432:*:reporting:{s}")


@case
def npmrc_private_registry(t, rng):
    a, b = "NpmToken." + uid(rng), enc("ci:" + human(rng))
    return sh(
        t,
        [a, b],
        "cat ~/.npmrc",
        f"//nexus.example.com/npm/:_authToken={a}",
        f"//old.example.com/:_auth={b}",
        "save-exact=true",
    )


@case
def pypirc_token(t, rng):
    s = "py" + "pi-AgEIcHlw" + "aS5vcmc" + rs(rng, 150, URL)
    return read(t, s, "~/.pypirc", "[pypi]", "username = __token__", f"password = {s}")


@case
def git_credentials_encoded(t, rng):
    s = quote(gen(rng, 16, "@#/!"), safe="")
    return sh(t, s, "cat ~/.git-credentials", f"https://dev%40example.com:{s}@git.example.com")


@case
def fish_universal_variable(t, rng):
    s = rs(rng, 32)
    return read(
        t, s, "~/.config/fish/config.fish", "set -gx EDITOR nvim", f"set -gx MISTRAL_API_KEY {s}"
    )


@case
def zsh_history_sshpass(t, rng):
    s = human(rng)
    return sh(
        t,
        s,
        "tail -2 ~/.zsh_history",
        ": 1741082201:0;git pull",
        f": 1741082260:0;sshpass -p '{s}' ssh pi@lab.example.com",
    )


@case
def rclone_remote(t, rng):
    a, b = "K0" + "05" + b64(rng, 21)[:27], encurl(rng.randbytes(34))
    return sh(
        t,
        [a, b],
        "rclone config show",
        "[b2]",
        "type = b2",
        f"account = {hx(rng, 25)}",
        f"key = {a}",
        "",
        "[nas]",
        "type = sftp",
        "user = backup",
        f"pass = {b}",
    )


@case
def msmtp_app_password(t, rng):
    s = rs(rng, 16, LOW)
    return read(
        t,
        s,
        "~/.msmtprc",
        "account        work",
        "host           smtp.example.com",
        "user           dev@example.com",
        f"password       {s}",
    )


@case
def maven_server_settings(t, rng):
    s = gen(rng)
    return read(
        t,
        s,
        "~/.m2/settings.xml",
        "<server>",
        "  <id>releases</id>",
        "  <username>deployer</username>",
        f"  <password>{s}</password>",
        "</server>",
    )


@case
def openssh_key_head(t, rng):
    rows = body(rng, 380, b"openssh-key-v1\0\0\0\0\4none\0\0\0\4none\0\0\0\0\0\0\0\1", 70)[:6]
    return sh(
        t, rows[1:], "head -7 ~/.ssh/id_ed25519", "-----BEGIN OPENSSH PRIV" + "ATE KEY-----", *rows
    )


@case
def service_account_json(t, rng):
    rows = key_lines(rng)
    return read(
        t,
        rows[:-1],
        "sa.json",
        js(
            {
                "type": "service_account",
                "project_id": "shop",
                "private_key": pem("PRIV" + "ATE KEY", rows) + "\n",
            }
        ),
    )


@case
def kaggle_json(t, rng):
    s = hx(rng, 32)
    return sh(t, s, "cat ~/.kaggle/kaggle.json", one({"username": "mlteam", "key": s}))


@case
def rails_master_key(t, rng):
    s = hx(rng, 32)
    return read(t, s, "config/master.key", s)


@case
def netplan_wifi_passphrase(t, rng):
    s = phrase(rng, 3, " ")
    return read(
        t,
        s,
        "/etc/netplan/50-wifi.yaml",
        "      access-points:",
        '        "office-5g":',
        f'          password: "{s}"',
    )


@case
def laravel_dotenv(t, rng):
    a, b, c = b64(rng, 32), gen(rng, 16, "#$&@"), hx(rng, 20)
    return read(
        t,
        [a, b, c],
        ".env",
        "APP_ENV=production",
        f"APP_KEY=base64:{a}",
        f'DB_PASSWORD="{b}"',
        f"# PUSHER_APP_SECRET={c}",
    )


@case
def postfix_sasl_passwd(t, rng):
    s = gen(rng)
    return sh(t, s, "sudo cat /etc/postfix/sasl_passwd", f"[smtp.example.com]:587 relay:{s}")


@case
def bundler_private_source(t, rng):
    s = hx(rng, 8) + ":" + hx(rng, 8)
    t.user("bundle install gets a 401 from the paid gem server; check my stored credentials")
    return read(t, s, "~/.bundle/config", "---", f'BUNDLE_GEMS__EXAMPLE__COM: "{s}"')


# ---- Databases


@case
def mysql_attached_password(t, rng):
    s = plain(rng)
    return sh(
        t,
        s,
        f"mysqldump -h db.example.com -u backup -p{s} shop > shop.sql",
        "mysqldump: [Warning] Using a password on the command line interface can be insecure.",
    )


@case
def mysql_identified_with(t, rng):
    s = gen(rng)
    return write(
        t, s, "init.sql", f"CREATE USER 'app'@'%' IDENTIFIED WITH caching_sha2_password BY '{s}';"
    )


@case
def mysql_temporary_root_password(t, rng):
    s = gen(rng, 12, ";,(<>=/&")
    return sh(
        t,
        s,
        "sudo head /var/log/mysqld.log",
        "2025-03-04T09:11:02.4Z 6 [Note] [MY-010454]"
        f" [Server] A temporary password is generated for root@localhost: {s}",
    )


@case
def postgres_alter_role(t, rng):
    s = human(rng)
    return sh(
        t, s, f"psql <<'SQL'\nALTER ROLE bi WITH LOGIN ENCRYPTED PASSWORD '{s}';\nSQL", "ALTER ROLE"
    )


@case
def postgres_user_mapping_options(t, rng):
    s = rs(rng, 20)
    return sh(
        t,
        s,
        "psql -c 'select srvname, umoptions from pg_user_mappings'",
        " srvname |   umoptions",
        "---------+-------------",
        f" legacy  | {{user=fdw,password={s}}}",
        "(1 row)",
    )


@case
def pgbouncer_userlist(t, rng):
    a, b = human(rng), rs(rng, 24)
    return read(t, [a, b], "/etc/pgbouncer/userlist.txt", f'"app" "{a}"', f'"stats" "{b}"')


@case
def psql_api_key_column(t, rng):
    a, b = hx(rng, 40), hx(rng, 40)
    return sh(
        t,
        [a, b],
        "psql -c 'select * from partners limit 2'",
        f" id |  name   | {'api_key':^40} | active",
        f"----+---------+{'-' * 42}+-------",
        f"  1 | billing | {a} | t",
        f"  2 | mobile  | {b} | t",
        "(2 rows)",
    )


@case
def redis_cli_auth_flag(t, rng):
    s = rs(rng, 32)
    return sh(t, s, f"redis-cli -h cache.example.com -p 6380 --tls -a {s} dbsize", "18204")


@case
def redis_acl_setuser(t, rng):
    s = plain(rng)
    return sh(t, s, f"redis-cli ACL SETUSER worker on '>{s}' '~jobs:*' +@all", "OK")


@case
def mongo_create_user(t, rng):
    s = human(rng)
    return write(
        t,
        s,
        "mongo-init.js",
        f"db.createUser({{ user: 'app', pwd: '{s}', roles: ['readWrite'] }});",
    )


@case
def mongo_uri_with_unescaped_at(t, rng):
    s = f"{rng.choice(WORDS).title()}@{rng.randint(1000, 99999)}"
    return sh(
        t,
        s,
        f"mongosh 'mongodb+srv://app:{s}@cluster0.example.com/shop'",
        "MongoshInvalidInputError: Password contains unescaped characters",
    )


@case
def sqlcmd_password(t, rng):
    s = gen(rng, 14)
    return sh(
        t,
        s,
        f"docker exec sql /opt/mssql-tools/bin/sqlcmd -U sa -P '{s}' -Q 'select 1'",
        "(1 rows affected)",
    )


@case
def odbc_connection_string(t, rng):
    s = gen(rng)
    return grep(
        t,
        s,
        "Driver=",
        "etl/load.py:12:DSN = 'Driver={ODBC Driver 18 for SQL Server};"
        f"Server=sql.example.com;Uid=etl;Pwd={{{s}}};Encrypt=yes'",
    )


@case
def oracle_easy_connect(t, rng):
    s = plain(rng)
    return sh(t, s, f"sqlplus -S hr/{s}@//ora.example.com:1521/ORCLPDB1 @report.sql", "14 rows")


@case
def elasticsearch_reset_password(t, rng):
    s = gen(rng, 20, "*+=-_")
    return sh(
        t,
        s,
        "bin/elasticsearch-reset-password -u elastic -b",
        "Password for the [elastic] user successfully reset.",
        f"New value: {s}",
    )


@case
def influx_auth_list(t, rng):
    s = encurl(rng.randbytes(64)) + "=="
    return sh(
        t,
        s,
        "influx auth list",
        "ID\t\t\tDescription\tToken\t\t\t\t\tUser Name",
        f"{hx(rng, 16)}\ttelegraf\t{s}\tadmin",
    )


@case
def rabbitmq_add_user(t, rng):
    s = human(rng)
    return sh(t, s, f"rabbitmqctl add_user orders '{s}'", 'Adding user "orders" ...')


@case
def kafka_jaas_config(t, rng):
    s = b64(rng, 48)
    return read(
        t,
        s,
        "client.properties",
        "security.protocol=SASL_SSL",
        "sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required"
        f" username='{rs(rng, 16, UP + DIG)}' password='{s}';",
    )


# ---- CI configs and logs


@case
def gh_secret_set_body(t, rng):
    s = rs(rng, 24)
    return sh(t, s, f"gh secret set VERCEL_TOKEN --body {s}", "✓ Set Actions secret VERCEL_TOKEN")


@case
def actions_workflow_input(t, rng):
    s = uid(rng)
    return edit(
        t,
        s,
        ".github/workflows/ci.yml",
        f"        with:\n          token: {s}",
        "        with:\n          token: ${{ secrets.CODECOV_TOKEN }}",
    )


@case
def actions_log_git_extraheader(t, rng):
    s = enc("x-access-token:" + "gh" + "s_" + rs(rng, 36))
    return sh(
        t,
        s,
        "gh run view 9120 --log | tail -1",
        "build\tpush\t2025-03-04T10:00:01.22Z "
        f"+ git -c 'http.extraheader=AUTHORIZATION: basic {s}' push origin main",
    )


@case
def actions_runner_registration(t, rng):
    s = "A" + rs(rng, 28, UP + "234567")
    return sh(
        t,
        s,
        f"./config.sh --url https://git.example.com/shop --token {s} --unattended",
        "√ Runner successfully added",
    )


@case
def gitlab_runner_config(t, rng):
    a, b = "gl" + "rt-" + rs(rng, 20, URL), b64(rng, 30)
    return read(
        t,
        [a, b],
        "/etc/gitlab-runner/config.toml",
        "[[runners]]",
        f'  token = "{a}"',
        "  [runners.cache.s3]",
        f'    SecretKey = "{b}"',
    )


@case
def gitlab_variables_api(t, rng):
    s = gen(rng, 20, "@.~")
    return sh(
        t,
        s,
        "glab api projects/41/variables",
        one([{"variable_type": "env_var", "key": "DEPLOY_PASSWORD", "value": s, "masked": True}]),
    )


@case
def jenkins_initial_admin_password(t, rng):
    s = hx(rng, 32)
    return sh(
        t,
        s,
        "docker logs jenkins | tail",
        "Jenkins initial setup is required.",
        "Please use the following password to proceed to installation:",
        "",
        s,
        "",
        "This may also be found at: /var/jenkins_home/secrets/initialAdminPassword",
    )


@case
def jenkins_agent_process(t, rng):
    s = hx(rng, 64)
    return sh(
        t,
        s,
        "ps -eo pid,args | grep agent.jar",
        f" 2231 java -jar agent.jar -url https://ci.example.com/ -secret {s} -name linux1",
    )


@case
def jenkins_cli_auth(t, rng):
    s = "11" + hx(rng, 32)
    return sh(t, s, f"java -jar jenkins-cli.jar -s https://ci.example.com -auth ops:{s} build app")


@case
def sonar_login_property(t, rng):
    s = hx(rng, 40)
    return read(
        t,
        s,
        "Jenkinsfile",
        "stage('Scan') {",
        "  steps {",
        f"    sh 'mvn sonar:sonar -Dsonar.projectKey=shop -Dsonar.login={s}'",
        "  }",
        "}",
    )


@case
def macos_keychain_import_trace(t, rng):
    a, b = plain(rng), rs(rng, 14)
    return sh(
        t,
        [a, b],
        "tail ci/sign.log",
        f"+ security unlock-keychain -p {a} build.keychain",
        f"+ security import dist.p12 -k build.keychain -P {b} -T /usr/bin/codesign",
    )


@case
def notarytool_app_password(t, rng):
    s = "-".join(rs(rng, 4, LOW) for _ in range(4))
    return read(
        t,
        s,
        ".circleci/config.yml",
        "      - run: |",
        "          xcrun notarytool submit App.zip --apple-id ci@example.com \\",
        f"            --password {s} --wait",
    )


@case
def apksigner_keystore_pass(t, rng):
    s = plain(rng)
    return read(
        t,
        s,
        "bitbucket-pipelines.yml",
        "    script:",
        f"      - apksigner sign --ks release.jks --ks-pass pass:{s} app.apk",
    )


@case
def nuget_push_key(t, rng):
    s = "oy" + "2" + rs(rng, 43, LOW + "234567")
    return read(
        t,
        s,
        "azure-pipelines.yml",
        "steps:",
        f"- script: dotnet nuget push out/*.nupkg -k {s} -s https://nuget.example.com",
    )


@case
def teamcity_parameter(t, rng):
    s = gen(rng)
    return grep(
        t,
        s,
        "param\\(",
        '.teamcity/settings.kts:30:    param("env.NEXUS_USER", "ci")',
        f'.teamcity/settings.kts:31:    param("env.NEXUS_PASSWORD", "{s}")',
    )


@case
def build_log_environment_dump(t, rng):
    a, b = rs(rng, 52, LOW + "234567"), hx(rng, 32)
    return sh(
        t,
        [a, b],
        "sed -n 40,43p build.log",
        f"[10:02:11] AZDO_PAT={a}",
        "[10:02:11] CI=true",
        f"[10:02:11] DRONE_RPC_SECRET={b}",
        "[10:02:11] LANG=C",
    )


@case
def cypress_record_key(t, rng):
    s = uid(rng)
    return read(
        t,
        s,
        ".gitlab-ci.yml",
        "e2e:",
        "  script:",
        f"    - npx cypress run --record --key {s} --parallel",
    )


@case
def notification_webhook(t, rng):
    s = rs(rng, 68, URL)
    return read(
        t,
        s,
        ".woodpecker.yml",
        "  notify:",
        "    commands:",
        f"      - curl -d content=ok https://chat.example.com/api/webhooks/1{rs(rng, 18, DIG)}/{s}",
    )


# ---- Source code


@case
def django_secret_key(t, rng):
    s = rs(rng, 50, LOW + DIG + "!@#$%^&*(-_=+)")
    return read(t, s, "shop/settings.py", "DEBUG = False", f"SECRET_KEY = '{s}'")


@case
def python_smtp_login(t, rng):
    s = human(rng)
    return write(
        t,
        s,
        "notify.py",
        "with smtplib.SMTP_SSL('smtp.example.com') as server:",
        f"    server.login('alerts@example.com', '{s}')",
        "    server.send_message(msg)",
    )


@case
def python_getenv_fallback(t, rng):
    s = hx(rng, 32)
    return edit(
        t,
        s,
        "sms.py",
        f'auth = os.getenv("TWILIO_AUTH_TOKEN", "{s}")',
        'auth = os.environ["TWILIO_AUTH_TOKEN"]',
    )


@case
def python_wrapped_literal(t, rng):
    s = "sk-" + "proj-" + rs(rng, 74, URL) + "T3Blb" + "kFJ" + rs(rng, 74, URL)
    return read(
        t,
        [s[:80], s[80:]],
        "embed.py",
        "client = OpenAI(",
        "    api_key=(",
        f'        "{s[:80]}"',
        f'        "{s[80:]}"',
        "    )",
        ")",
    )


@case
def node_jwt_sign(t, rng):
    s = rs(rng, 40)
    return grep(
        t,
        s,
        "jwt.sign",
        f"src/auth.js:27:  return jwt.sign({{ id: user.id }}, '{s}', {{ expiresIn }});",
    )


@case
def typescript_stripe_keys(t, rng):
    a, b = "sk_" + "live_51" + rs(rng, 97), "wh" + "sec_" + rs(rng, 32)
    return read(
        t,
        [a, b],
        "src/pay.ts",
        f"const stripe = new Stripe('{a}');",
        f"const event = stripe.webhooks.constructEvent(raw, sig, '{b}');",
    )


@case
def playwright_fills_password(t, rng):
    s = human(rng)
    return write(
        t,
        s,
        "scripts/export.ts",
        "await page.goto('https://billing.example.com');",
        "await page.getByLabel('Email').fill('finance@example.com');",
        f"await page.getByLabel('Password').fill('{s}');",
    )


@case
def go_mysql_dsn(t, rng):
    s = gen(rng, 16)
    return read(
        t,
        s,
        "store/db.go",
        "func Open() (*sql.DB, error) {",
        f'\treturn sql.Open("mysql", "orders:{s}@tcp(db.example.com:3306)/orders")',
        "}",
    )


@case
def go_signing_key_bytes(t, rng):
    s = b64(rng, 32)
    return grep(
        t,
        s,
        "signingKey",
        f'auth/jwt.go:14:var signingKey = []byte("{s}")',
        "auth/jwt.go:31:\treturn tok.SignedString(signingKey)",
    )


@case
def java_jdbc_positional(t, rng):
    s = human(rng)
    return read(
        t,
        s,
        "src/Db.java",
        "Connection c = DriverManager.getConnection(",
        f'    "jdbc:postgresql://db.example.com/erp", "erp_app", "{s}");',
    )


@case
def gradle_signing_config(t, rng):
    a, b = human(rng), human(rng)
    return read(
        t,
        [a, b],
        "android/app/build.gradle",
        "release {",
        f"    storePassword '{a}'",
        "    keyAlias 'upload'",
        f"    keyPassword '{b}'",
        "}",
    )


@case
def csharp_network_credential(t, rng):
    s = gen(rng, 14)
    return edit(
        t,
        s,
        "Mailer.cs",
        "client.UseDefaultCredentials = true;",
        f'client.Credentials = new NetworkCredential("svc_mail", "{s}");',
    )


@case
def php_wordpress_config(t, rng):
    a, b = gen(rng), gen(rng, 64, "!@#$%^&*()-_ []{}<>~`+=,.;:/?|")
    return read(
        t,
        [a, b],
        "wp-config.php",
        "<?php",
        f"define( 'DB_PASSWORD', '{a}' );",
        f"define( 'SECURE_AUTH_KEY',  '{b}' );",
    )


@case
def ruby_omniauth_provider(t, rng):
    s = "GOC" + "SPX-" + rs(rng, 28, URL)
    return read(
        t,
        s,
        "config/initializers/omniauth.rb",
        "use OmniAuth::Builder do",
        f"  provider :google_oauth2, ENV['GOOGLE_ID'], '{s}'",
        "end",
    )


@case
def rust_typed_constant(t, rng):
    s = hx(rng, 48)
    return sh(
        t,
        s,
        "git diff src/hook.rs",
        "@@ -3,2 +3,1 @@",
        f'-const WEBHOOK_SECRET: &\'static str = "{s}";',
        " use hmac::Mac;",
    )


@case
def arduino_wifi_and_ota(t, rng):
    a, b = human(rng), plain(rng)
    return read(
        t,
        [a, b],
        "src/main.cpp",
        '#define WIFI_SSID "workshop"',
        f'#define WIFI_PASS "{a}"',
        "void setup() {",
        f'  ArduinoOTA.setPassword("{b}");',
    )


@case
def powershell_secure_string(t, rng):
    s = gen(rng, 15)
    return write(
        t,
        s,
        "join.ps1",
        f"$sec = ConvertTo-SecureString '{s}' -AsPlainText -Force",
        "$cred = New-Object PSCredential('svc_join', $sec)",
    )


@case
def hardhat_deployer_key(t, rng):
    s = hx(rng, 64)
    return read(
        t,
        s,
        "hardhat.config.js",
        "  networks: {",
        "    mainnet: {",
        "      url: 'https://rpc.example.com',",
        f"      accounts: ['0x{s}'],",
        "    },",
    )


# ---- HTTP traces


@case
def curl_verbose_bearer(t, rng):
    s = f"{rng.randint(10, 999)}|{rs(rng, 40)}{hx(rng, 8)}"
    return sh(
        t,
        s.split("|")[1],
        "./probe.sh -v",
        "> GET /api/me HTTP/2",
        "> Host: api.example.com",
        f"> authorization: Bearer {s}",
        "< HTTP/2 200",
    )


@case
def curl_user_key_without_password(t, rng):
    s = rs(rng, 32)
    return sh(t, s, f"curl -s -u {s}: https://api.example.com/v1/shipments", "[]")


@case
def curl_http2_header_trace(t, rng):
    s = rs(rng, 40)
    return sh(
        t,
        s,
        "make smoke",
        "* [HTTP/2] [1] [:path: /v2/items]",
        f"* [HTTP/2] [1] [x-api-key: {s}]",
        "* [HTTP/2] [1] [accept: */*]",
    )


@case
def set_cookie_session(t, rng):
    s = rs(rng, 32, LOW + DIG)
    return sh(
        t,
        s,
        "curl -si -d @login.txt https://app.example.com/login/",
        "HTTP/1.1 302 Found",
        f"Set-Cookie: sessionid={s}; HttpOnly; Path=/; SameSite=Lax",
    )


@case
def copy_as_curl_cookies(t, rng):
    s = "s%3A" + rs(rng, 32, URL) + "." + quote(b64(rng, 32).rstrip("="), safe="")
    return chat(
        t,
        s,
        "This works from the browser, turn it into Python:\ncurl "
        f"'https://app.example.com/api/orders' \\\n  -b 'theme=dark; connect.sid={s}'",
    )


@case
def netscape_cookie_jar(t, rng):
    s = hx(rng, 32).upper()
    return sh(
        t,
        s,
        "cat cookies.txt",
        "# Netscape HTTP Cookie File",
        "",
        f"#HttpOnly_jira.example.com\tFALSE\t/\tTRUE\t0\tJSESSIONID\t{s}",
    )


@case
def oauth_token_response(t, rng):
    a, b = jwt(rng, scope="openid"), rs(rng, 43, URL)
    return sh(
        t,
        [a, b],
        "curl -s -d @form.txt https://id.example.com/oauth/token",
        one({"access_token": a, "expires_in": 3600, "refresh_token": b}),
    )


@case
def python_http_client_debug(t, rng):
    a, b = rs(rng, 64, URL), quote(gen(rng, 14, "!@#"))
    return sh(
        t,
        [a, b],
        "python sync.py --debug",
        r"send: b'POST /token HTTP/1.1\r\n\r\n'",
        f"send: b'grant_type=password&client_secret={a}&username=sync&password={b}'",
    )


@case
def go_header_map_log(t, rng):
    s = uid(rng)
    return sh(
        t,
        s,
        "go run ./cmd/proxy",
        "2025/03/04 10:11:12 headers: map[Accept:[*/*] "
        f"User-Agent:[Go-http-client/1.1] X-Auth-Token:[{s}]]",
    )


@case
def har_header_entry(t, rng):
    s = hx(rng, 32)
    return sh(
        t,
        s,
        "jq '.log.entries[0].request.headers' trace.har",
        js([{"name": "Accept", "value": "*/*"}, {"name": "Ocp-Apim-Subscription-Key", "value": s}]),
    )


@case
def access_log_query_key(t, rng):
    s = rs(rng, 32)
    return sh(
        t,
        s,
        "tail -1 access.log",
        "203.0.113.9 - - [04/Mar/2025:10:00:00 +0000] "
        f'"GET /v1/quotes?symbol=ABC&apikey={s}&limit=5 HTTP/1.1" 200 512',
    )


@case
def azure_sas_signature(t, rng):
    s = quote(b64(rng, 32), safe="")
    return sh(
        t,
        s,
        "azcopy copy db.bak 'https://blob.example.com/bak?sv=2022-11-02&sp=rwl"
        f"&se=2027-01-01T00%3A00%3A00Z&sr=c&sig={s}'",
        "Final Job Status: Completed",
    )


@case
def telegram_token_in_error_url(t, rng):
    s = "AA" + rs(rng, 33, URL)
    return sh(
        t,
        s,
        "python bot.py",
        "requests.exceptions.HTTPError: 400 Client Error: Bad Request"
        f" for url: https://tg.example.com/bot7{rs(rng, 9, DIG)}:{s}/sendMessage",
    )


@case
def soap_username_token(t, rng):
    s = human(rng)
    return sh(
        t,
        s,
        "tail -1 soap.log",
        "<wsse:UsernameToken><wsse:Username>erp</wsse:Username>"
        f'<wsse:Password Type="#PasswordText">{s}</wsse:Password></wsse:UsernameToken>',
    )


@case
def smtp_auth_plain_trace(t, rng):
    s = enc("\0mailer@example.com\0" + human(rng))
    return sh(
        t,
        s,
        "tail -3 smtp-debug.log",
        "<~  250 AUTH PLAIN LOGIN",
        f" ~> AUTH PLAIN {s}",
        "<~  235 2.7.0 Authentication successful",
    )


@case
def axios_error_dump(t, rng):
    s = enc("bot@example.com:" + rs(rng, 24))
    return sh(
        t,
        s,
        "node sync.js",
        "AxiosError: Request failed with status code 403",
        r"    _header: 'GET /rest/api/3/search HTTP/1.1\r\n' +",
        rf"      'Authorization: Basic {s}\r\n' +",
        r"      'Host: jira.example.com\r\n',",
    )


@case
def totp_enrolment_response(t, rng):
    s = rs(rng, 32, UP + "234567")
    codes = [f"{hx(rng, 5)}-{hx(rng, 5)}" for _ in range(4)]
    return sh(
        t,
        [s, *codes],
        "http POST https://id.example.com/mfa/enroll",
        js({"uri": f"otpauth://totp/Shop:ops?secret={s}", "recovery_codes": codes}),
    )


@case
def websocket_connection_init(t, rng):
    s = rs(rng, 36)
    frame = one({"type": "connection_init", "payload": {"headers": {"x-hasura-admin-secret": s}}})
    return sh(t, s, "tail -1 ws.log", one({"level": "debug", "dir": "out", "frame": frame}))


# ---- Chat


@case
def bare_key_as_answer(t, rng):
    s = hx(rng, 32)
    return chat(
        t, s, "Add the forecast widget.", "I need your weather API key. Can you paste it?", s
    )


@case
def bare_password_as_answer(t, rng):
    s = human(rng)
    return chat(t, s, "Restart nginx.", "sudo is asking for a password. What is it?", s)


@case
def answer_with_filler(t, rng):
    s = uid(rng)
    return chat(
        t,
        s,
        "Hook up the mailer.",
        "What's the Postmark server token?",
        f"sure, here you go {s} thanks",
    )


@case
def password_in_a_sentence(t, rng):
    s = human(rng)
    return chat(t, s, f"the password for the staging database is {s} and the user is app")


@case
def login_pair_with_slash(t, rng):
    s = human(rng)
    return chat(t, s, f"Log in to https://admin.example.com with qa@example.com / {s} and look")


@case
def password_corrected(t, rng):
    a, b = plain(rng), plain(rng)
    return chat(
        t,
        [a, b],
        f"router pw: {a}",
        "The router rejected that password.",
        f"oops that's the old one, try {b}",
    )


@case
def password_changed_to(t, rng):
    s = gen(rng, 14)
    return chat(t, s, f"I changed the Grafana admin password to {s} yesterday, update the probe.")


@case
def secret_before_its_label(t, rng):
    s = rs(rng, 40)
    return chat(t, s, f"{s} is the new Cohere key, put it wherever the old one was")


@case
def claude_summarises_credentials(t, rng):
    s = gen(rng, 20)
    return chat(
        t,
        s,
        "Set up the admin account.",
        f"The account is ready:\n\n- **Username:** `admin`\n- **Password:** `{s}`",
    )


@case
def claude_credentials_table(t, rng):
    a, b = human(rng), rs(rng, 18)
    return chat(
        t,
        [a, b],
        "What are the logins again?",
        "| Service | User | Password |\n"
        f"|---|---|---|\n| Grafana | admin | `{a}` |\n| MinIO | root | `{b}` |",
    )


@case
def claude_warns_about_key(t, rng):
    s = "S" + "G." + rs(rng, 22, URL) + "." + rs(rng, 43, URL)
    return chat(t, s, "Review the branch.", f"`mail.js` has `{s}` committed. Please rotate it.")


@case
def generated_then_repeated(t, rng):
    s = b64(rng, 32)
    t.user("Generate a new session secret for production.")
    t.tool("Bash", {"command": "openssl rand -base64 32"}, s)
    t.assistant(f"Here it is: `{s}`. Keep it out of git.")
    return [s]


@case
def passphrase_with_spaces(t, rng):
    s = phrase(rng, 5, " ")
    return chat(t, s, f'My GPG passphrase is "{s}", sign the release tag with it.')


@case
def wallet_seed_phrase(t, rng):
    pool = "absorb bamboo cabin dance eagle fabric galaxy habit icon jacket kitten ladder magnet"
    s = " ".join(rng.sample((pool + " napkin oak paddle quantum raccoon saddle").split(), 12))
    return chat(t, s, f"Derive the deployer address. The seed phrase:\n\n{s}")


@case
def password_in_german(t, rng):
    s = human(rng)
    return chat(t, s, f"Das Passwort für den Server lautet {s} und der Benutzer ist deploy.")


@case
def password_in_chinese(t, rng):
    s = plain(rng)
    return chat(t, s, f"数据库用户名是root，密码是{s}，帮我连一下")


@case
def pasted_dashboard_credentials(t, rng):
    s = rs(rng, 32)
    return chat(
        t, s, f"from the dashboard:\n\nClient ID\n{uid(rng)}\nCopy\nClient Secret\n{s}\nCopy"
    )


@case
def token_queued_while_working(t, rng):
    s = "h" + "f_" + rs(rng, 34, LOW + UP)
    t.turn("Download the gated model.", "Starting the download.")
    t.queued(f"you'll need this btw {s}")
    return [s]


# ---- Harmless


@harmless
def pytest_names(t, rng):
    s = ["test_password_reset_token_expires_after_24h", "test_api_key_rotation_v2"]
    return sh(t, s, "pytest -v", *(f"tests/test_auth.py::{x} PASSED" for x in s))


@harmless
def go_test_names(t, rng):
    s = ["TestOAuth2RefreshTokenRotation/expired_token", "example.com/shop/internal/secrets"]
    return sh(t, s, "go test -v ./...", f"--- PASS: {s[0]} (0.01s)", f"ok  \t{s[1]}\t0.412s")


@harmless
def commit_hashes(t, rng):
    s = [hx(rng, 40), hx(rng, 40)]
    return sh(
        t,
        s,
        "git log --format=oneline -2",
        f"{s[0]} Fix token refresh",
        f"{s[1]} Hide the password field",
    )


@harmless
def commit_named_in_chat(t, rng):
    s = hx(rng, 40)
    return chat(t, s, "Which commit broke the token check?", f"It was {s}.")


@harmless
def file_checksums(t, rng):
    s = [hx(rng, 64), hx(rng, 64)]
    return sh(t, s, "sha256sum dist/*", f"{s[0]}  dist/keyring.whl", f"{s[1]}  dist/app.tar.gz")


@harmless
def npm_integrity(t, rng):
    s = "sha512-" + b64(rng, 64)
    return read(
        t,
        s,
        "package-lock.json",
        js({"node_modules/js-tokens": {"version": "4.0.0", "integrity": s}}),
    )


@harmless
def go_sum_line(t, rng):
    s = "h1:" + b64(rng, 32)
    return grep(t, s, "oauth2", f"go.sum:88:golang.org/x/oauth2 v0.21.0 {s}")


@harmless
def image_digest_and_container(t, rng):
    s = ["sha256:" + hx(rng, 64), hx(rng, 64)]
    return sh(t, s, "docker run -d reg.example.com/auth:1.4", f"Digest: {s[0]}", s[1])


@harmless
def request_and_trace_ids(t, rng):
    s = [uid(rng), hx(rng, 32)]
    return sh(t, s, "tail -1 app.log", f'msg="invalid token" request_id={s[0]} trace_id={s[1]}')


@harmless
def azure_account_ids(t, rng):
    s = [uid(rng), uid(rng)]
    return sh(t, s, "az account show", js({"id": s[0], "tenantId": s[1], "state": "Enabled"}))


@harmless
def kms_key_id(t, rng):
    s = uid(rng)
    return sh(t, s, "aws kms list-keys", js({"Keys": [{"KeyId": s}]}))


@harmless
def kube_secret_references(t, rng):
    s = ["orders-db-credentials", "shop-tls-2025"]
    return read(
        t,
        s,
        "k8s/app.yaml",
        "- name: DB_PASSWORD",
        "  valueFrom:",
        "    secretKeyRef:",
        f"      name: {s[0]}",
        "      key: password",
        "tls:",
        f"- secretName: {s[1]}",
    )


@harmless
def kube_secret_listing(t, rng):
    s = ["sh.helm.release.v1.shop.v12", "kubernetes.io/dockerconfigjson"]
    return sh(
        t,
        s,
        "kubectl get secrets",
        "NAME   TYPE   DATA   AGE",
        f"{s[0]}   helm.sh/release.v1   1   3d",
        f"regcred   {s[1]}   1   9d",
    )


@harmless
def pod_name(t, rng):
    s = f"token-service-{hx(rng, 10)}-{rs(rng, 5, 'bcdfghjklmnp2456789')}"
    return sh(t, s, "kubectl get pods", f"{s}   1/1   Running   0   4h")


@harmless
def paths_to_secret_files(t, rng):
    s = ["/run/secrets/db_password", "/etc/ssl/private/shop-2025.key"]
    return write(t, s, "app.env", f"POSTGRES_PASSWORD_FILE={s[0]}", f"TLS_PRIVATE_KEY={s[1]}")


@harmless
def env_example_placeholders(t, rng):
    s = ["your-api-key-here", "<database password>"]
    return read(t, s, ".env.example", f"API_KEY={s[0]}", f"DB_PASSWORD={s[1]}")


@harmless
def actions_secret_expression(t, rng):
    s = "${{ secrets.REGISTRY_PASSWORD }}"
    return write(t, s, ".github/workflows/push.yml", "with:", f"  password: {s}")


@harmless
def shell_variable_references(t, rng):
    s = ["$DEPLOY_TOKEN", "${DB_PASSWORD}"]
    return write(
        t,
        s,
        "run.sh",
        f'curl -H "Authorization: Bearer {s[0]}" https://example.com',
        f'psql "postgres://app:{s[1]}@db.example.com/app"',
    )


@harmless
def terraform_references(t, rng):
    s = ["random_password.db.result", "var.github_token"]
    return read(t, s, "main.tf", f"  password = {s[0]}", f"  token    = {s[1]}")


@harmless
def helm_template_expression(t, rng):
    s = ".Values.auth.password | b64enc | quote"
    return read(
        t, s, "templates/secret.yaml", "kind: Secret", "data:", "  password: {{ " + s + " }}"
    )


@harmless
def python_password_code(t, rng):
    s = ["getpass.getpass", "secrets.token_urlsafe(32)", "settings.SMTP_PASSWORD"]
    return write(
        t,
        s,
        "cli.py",
        f"password = {s[0]}()",
        f"token = {s[1]}",
        f"server.login(user, password={s[2]})",
    )


@harmless
def typescript_types(t, rng):
    s = ["z.string().min(12)", "OAuth2AccessToken", "Uint8Array"]
    return read(
        t,
        s,
        "src/types.ts",
        f"const Form = z.object({{ password: {s[0]} }});",
        f"interface Auth {{ token: {s[1]}; secret: {s[2]} }}",
    )


@harmless
def rust_lexer_tokens(t, rng):
    s = ["TokenKind::Ident", "self.next_token()"]
    return edit(t, s, "src/lex.rs", f"let token = {s[0]};", f"let token = {s[1]}?;")


@harmless
def interface_labels(t, rng):
    s = ["Forgot your password?", "Passwords do not match"]
    return read(t, s, "locales/en.json", js({"forgotPassword": s[0], "passwordError": s[1]}))


@harmless
def token_settings(t, rng):
    s = ["cl100k_base", "<|endoftext|>", "128000"]
    return read(t, s, "model.json", js({"tokenizer": s[0], "eos_token": s[1], "max_tokens": s[2]}))


@harmless
def design_tokens(t, rng):
    s = "color.brand.primary.500"
    return grep(t, s, "token:", f"src/theme.ts:9:  {{ token: '{s}', value: '#1a73e8' }},")


@harmless
def cache_and_object_keys(t, rng):
    s = ["Linux-node-" + hx(rng, 64), f"uploads/2025/{uid(rng)}.png"]
    return sh(t, s, "tail -2 ci.log", f"Cache restored from key: {s[0]}", one({"Key": s[1]}))


@harmless
def ssh_fingerprint(t, rng):
    s = "SHA256:" + b64(rng, 32).rstrip("=")
    return sh(t, s, "ssh-keygen -lf deploy.pub", f"256 {s} ci@example.com (ED25519)")


@harmless
def gpg_signing_key_id(t, rng):
    s = hx(rng, 16).upper()
    return read(t, s, "~/.gitconfig", "[user]", f"\tsigningkey = {s}")


@harmless
def password_talk(t, rng):
    s = ["incorrect", "bcrypt-hashed", "expired"]
    return chat(
        t,
        s,
        "It says the password is incorrect.",
        "The password is bcrypt-hashed twice, and the reset token is expired.",
    )


@harmless
def branch_name_as_answer(t, rng):
    s = "fix/AUTH-2291-token-refresh"
    return chat(t, s, "Ship the token fix.", "Which branch has the API key change?", s)


@harmless
def other_meanings_of_dash_p(t, rng):
    s = ["build/out2025", "5433:5432", "shop_staging2"]
    return sh(t, s, f"mkdir -p {s[0]} && docker run -p {s[1]} pg && docker compose -p {s[2]} up")


@harmless
def sshd_settings(t, rng):
    s = ["PasswordAuthentication no", "prohibit-password"]
    return read(t, s, "/etc/ssh/sshd_config", s[0], f"PermitRootLogin {s[1]}")


@harmless
def oauth_discovery(t, rng):
    s = ["https://id.example.com/oauth2/v2/token", "client_secret_basic"]
    return read(t, s, "oidc.json", js({"token_endpoint": s[0], "token_endpoint_auth_method": s[1]}))


@harmless
def migration_revision(t, rng):
    s = hx(rng, 12) + "_add_password_reset_tokens.py"
    return sh(t, s, "ls migrations/versions", s)


@harmless
def bundle_file_names(t, rng):
    s = f"dist/assets/ResetPassword-{rs(rng, 8, URL)}.js"
    return sh(t, s, "npm run build", f"{s}   4.21 kB │ gzip: 1.70 kB")


@harmless
def etag_and_idempotency_key(t, rng):
    s = [hx(rng, 32), uid(rng)]
    return sh(
        t, s, "curl -sI https://api.example.com/a", f'etag: "{s[0]}"', f"idempotency-key: {s[1]}"
    )


@harmless
def payment_object_ids(t, rng):
    s = ["cus_" + rs(rng, 14), "price_1" + rs(rng, 23)]
    return sh(t, s, "stripe subscriptions retrieve $SUB", js({"customer": s[0], "price": s[1]}))


@harmless
def sql_schema_columns(t, rng):
    s = ["VARCHAR(255)", "gen_random_uuid()"]
    return write(
        t,
        s,
        "schema.sql",
        "CREATE TABLE users (",
        f"  password {s[0]} NOT NULL,",
        f"  api_token uuid DEFAULT {s[1]}",
        ");",
    )


@harmless
def secret_manager_pointers(t, rng):
    s = ["op://prod/postgres/password", "projects/shop/secrets/stripe-key/versions/3"]
    return read(t, s, "env.tpl", f"DB_PASSWORD={s[0]}", f"STRIPE_SECRET_NAME={s[1]}")

"""A fifth set like `first.py`, written without sight of the others or of the rules.

CASES and HARMLESS hold functions `case(t, rng) -> list[str]`. The decorators draw one value per
generator and pass them to the body; they are the result unless the body returns its own list.
"""

import base64
import json
import string
import textwrap
import uuid
from urllib.parse import quote

CASES, HARMLESS = [], []
UP, LOW, NUM = string.ascii_uppercase, string.ascii_lowercase, string.digits
B62 = UP + LOW + NUM
WORDS = """harbor maple falcon copper winter orchid badger lantern pepper summit walrus meadow
rocket biscuit tundra cactus otter glacier mango thunder pickle canyon velvet comet""".split()


def of(alphabet):
    return lambda n: lambda r: "".join(r.choices(alphabet, k=n))


b62, hx, HX, num = of(B62), of(NUM + "abcdef"), of(NUM + "ABCDEF"), of(NUM)
url, b32, b36, B36 = of(B62 + "-_"), of(UP + "234567"), of(LOW + NUM), of(UP + NUM)
crypt, bech = of(B62 + "./"), of("QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L")


def enc(data):
    return base64.b64encode(data.encode() if isinstance(data, str) else data).decode()


def b64(size):
    return lambda r: enc(r.randbytes(size))


def cat(*parts):
    return lambda r: "".join(p if isinstance(p, str) else p(r) for p in parts)


def groups(part, count, between):
    return lambda r: between.join(part(r) for _ in range(count))


def uid(r):
    return str(uuid.UUID(int=r.getrandbits(128), version=4))


def pw(r):
    """What a password manager makes."""
    chars = r.choices(B62, k=r.randint(12, 18)) + r.choices("!#$%^&*+=?~-_", k=3)
    r.shuffle(chars)
    return r.choice(UP + LOW) + "".join(chars)


def human(r):
    a, b = r.sample(WORDS, 2)
    year, n = r.randint(2015, 2026), r.randint(10, 99)
    leet = a.title().translate(str.maketrans("aeo", "430"))
    return r.choice([f"{a.title()}{year}!", f"{a}{b}{n}", f"{leet}_{b}{n}", f"{a.title()}#{n}{b}"])


def plain(r):
    """Human-chosen, safe in a URL or a bare shell word."""
    a, b = r.sample(WORDS, 2)
    return r.choice([f"{a}{r.randint(1985, 2026)}", f"{a.title()}{b.title()}{r.randint(1, 99)}"])


def phrase(r):
    return "-".join(r.sample(WORDS, 4))


def jwt(r):
    claims = {"sub": uid(r), "iss": "https://id.example.com", "exp": r.randint(18, 19) * 10**8}
    parts = ['{"alg":"HS256","typ":"JWT"}', json.dumps(claims), r.randbytes(32)]
    return ".".join(enc(p).rstrip("=").translate(str.maketrans("+/", "-_")) for p in parts)


def pem(kind, body, width=64):
    bar = "-" * 5
    return "\n".join(
        [f"{bar}BEGIN {kind}{bar}", *textwrap.wrap(body, width), f"{bar}END {kind}{bar}"]
    )


def rows(block):
    return [x for x in block.splitlines()[1:-1] if len(x) > 30]


PRIVATE = "PRIV" + "ATE KEY"
aws, azure = b64(30), cat(b62(3), "8Q", "~", of(B62 + "-_.~")(33), b62(1))


def tidy(text):
    """In a block that starts with a newline, drop the four columns of this file's indent."""
    if not text.startswith("\n"):
        return text
    return "\n".join(x.removeprefix("    ") for x in text[1:].split("\n"))


class Session:
    def __init__(self, t, rng):
        self.t, self.rng = t, rng

    def __call__(self, generator):
        return generator(self.rng)

    def tool(self, name, input, result):
        if self.t.parent is None:
            self.me(self.rng.choice(["It broke again, take a look.", "Carry on with the setup."]))
        self.t.tool(name, input, result)

    def me(self, text):
        self.t.user(tidy(text))

    def ai(self, text):
        self.t.assistant(tidy(text))

    def sh(self, command, output=""):
        self.tool("Bash", {"command": tidy(command)}, tidy(output))

    def read(self, path, text):
        gap = self.rng.choice("\t→")
        lines = (f"{n:6}{gap}{x}" for n, x in enumerate(tidy(text).split("\n"), 1))
        self.tool("Read", {"file_path": self.path(path)}, "\n".join(lines))

    def grep(self, pattern, *hits):
        self.tool("Grep", {"pattern": pattern, "output_mode": "content"}, "\n".join(hits))

    def write(self, path, text):
        input = {"file_path": self.path(path), "content": tidy(text) + "\n"}
        self.tool("Write", input, f"File created successfully at: {self.path(path)}")

    def edit(self, path, old, new):
        input = {"file_path": self.path(path), "old_string": old, "new_string": new}
        self.tool("Edit", input, f"The file {self.path(path)} has been updated.")

    def path(self, path):
        return path.replace("~", "/home/dev") if path[0] in "~/" else f"/srv/app/{path}"


def into(cases):
    def decorator(*generators):
        def register(body):
            def run(t, rng):
                values, s = [g(rng) for g in generators], Session(t, rng)
                result = body(s, *values) or values
                s.ai(rng.choice(["Understood.", "I have what I need.", "On to the next step."]))
                return list(result)

            run.__name__ = run.__qualname__ = body.__name__
            cases.append(run)
            return run

        return register

    return decorator


case, safe = into(CASES), into(HARMLESS)


def J(value=None, **fields):
    return json.dumps(fields or value, indent=2)


# Cloud CLIs


@case(aws, cat("IQoJb3JpZ2lu", "X2Vj", b64(280)))
def aws_sts_credentials_as_text(s, a, b):
    s.sh(
        "aws sts get-session-token --output text",
        f"CREDENTIALS\t{'AS' + 'IA'}{s(b32(16))}\t2026-03-02T21:14:09+00:00\t{a}\t{b}",
    )


@case(aws)
def aws_configure_set(s, a):
    s.sh(f"aws configure set aws_secret_access_key {a} --profile billing")


@case(pw)
def aws_ssm_decrypted_parameter(s, a):
    s.sh(
        "aws ssm get-parameter --name /prod/ledger/db-password --with-decryption",
        J(Parameter={"Name": "/prod/ledger/db-password", "Type": "SecureString", "Value": a}),
    )


@case(pw)
def aws_secretsmanager_nested_json(s, a):
    s.sh(
        "aws secretsmanager get-secret-value --secret-id prod/orders",
        J(Name="prod/orders", SecretString=json.dumps({"username": "orders", "password": a})),
    )


@case(human)
def aws_cloudformation_parameter(s, a):
    s.sh(
        "aws cloudformation update-stack --stack-name crm --use-previous-template --parameters "
        f"'ParameterKey=DBMasterPassword,ParameterValue={a}' ParameterKey=Env,ParameterValue=uat"
    )


@case(azure)
def az_login_service_principal(s, a):
    s.sh(f"az login --service-principal -u {s(uid)} -p '{a}' --tenant {s(uid)} -o none")


@case(b64(64), b64(64))
def az_storage_keys_table(s, a, b):
    s.sh(
        "az storage account keys list -n labscans -o table",
        f"""
    CreationTime               KeyName    Permissions    Value
    -------------------------  ---------  -------------  {"-" * 88}
    2025-11-03T09:12:44+00:00  key1       FULL           {a}
    2025-11-03T09:12:44+00:00  key2       FULL           {b}""",
    )


@case(hx(32), hx(32))
def az_cognitive_services_keys(s, a, b):
    s.sh("az cognitiveservices account keys list -n ocr -g claims", J(key1=a, key2=b))


@case(b64(32))
def az_service_bus_connection_string(s, a):
    s.sh(
        "az servicebus namespace authorization-rule keys list -g pay --namespace-name bus "
        "-n send --query primaryConnectionString -o tsv",
        f"Endpoint=sb://bus.example.com/;SharedAccessKeyName=send;SharedAccessKey={a}",
    )


@case(cat("ya", "29.", "a0Af", url(190)))
def gcloud_access_token(s, a):
    s.sh("gcloud auth print-access-token", a)


@case(pw)
def gcloud_secret_version_bare(s, a):
    s.sh("gcloud secrets versions access latest --secret=smtp-password", a)


@case(b64(30))
def gsutil_hmac_create(s, a):
    s.sh(
        "gsutil hmac create backup@example.com", f"Access ID:   GOOG1{s(b32(56))}\nSecret:      {a}"
    )


@case(hx(128), hx(32))
def heroku_config(s, a, b):
    s.sh(
        "heroku config -a shopfront",
        f"""
    === shopfront Config Vars

    RAILS_ENV:        production
    RAILS_MASTER_KEY: {b}
    SECRET_KEY_BASE:  {a}""",
    )


@case(b64(32), cat("re", "_", b62(8), "_", b62(24)))
def fly_secrets_set(s, a, b):
    s.sh(f"fly secrets set NEXTAUTH_SECRET={a} RESEND_KEY={b}", "Secrets are staged")


@case(url(40))
def wrangler_secret_from_pipe(s, a):
    s.sh(
        f"echo '{a}' | npx wrangler secret put PURGE_TOKEN", "Success! Uploaded secret PURGE_TOKEN"
    )


@case(url(86))
def openstack_application_credential(s, a):
    fields = {
        "id": s(hx(32)),
        "name": "slurm",
        "roles": "member reader",
        "secret": a,
        "unrestricted": "False",
    }
    s.sh(
        "openstack application credential create slurm",
        "\n".join(f"| {k:12} | {v:86} |" for k, v in ({"Field": "Value"} | fields).items()),
    )


@case(b62(20))
def hcloud_server_root_password(s, a):
    s.sh(
        "hcloud server create --name edge --type cx22 --image debian-12",
        f"Server 58213377 created\nIPv4: 203.0.113.40\nRoot password: {a}",
    )


@case(b62(40))
def minio_alias_positional(s, a):
    s.sh(f"mc alias set lab https://s3.example.com {s(B36(20))} {a}", "Added `lab` successfully.")


@case(cat("AV", "NS_", url(19)))
def doctl_database_users(s, a):
    s.sh(
        f"doctl databases user list {s(uid)}",
        f"Name       Role       Password\ndoadmin    primary    {a}",
    )


# Kubernetes, Helm, Docker


@case(lambda r: enc(human(r)), lambda r: enc(b62(32)(r)))
def kubectl_secret_yaml(s, a, b):
    s.sh(
        "kubectl get secret mailer -o yaml",
        f"""
    apiVersion: v1
    data:
      relay-login: {b}
      smtp-password: {a}
    kind: Secret
    metadata:
      name: mailer
    type: Opaque""",
    )


@case(url(16))
def argocd_initial_password_decoded(s, a):
    s.sh(
        "kubectl -n argocd get secret argocd-initial-admin-secret "
        "-o jsonpath='{.data.password}' | base64 -d",
        a,
    )


@case(pw, hx(40))
def kubectl_from_literal(s, a, b):
    s.sh(
        f"kubectl create secret generic risk --from-literal=dbpass='{a}' \\\n"
        f"  --from-literal=signing-key={b}",
        "secret/risk created",
    )


@case(human)
def deployment_env_name_value(s, a):
    s.read(
        "k8s/keycloak.yaml",
        f"""
        env:
          - name: KC_DB_USERNAME
            value: keycloak
          - name: KC_DB_PASSWORD
            value: "{a}"
        image: quay.io/keycloak/keycloak:26.0""",
    )


@case(b62(24))
def kubectl_describe_pod_environment(s, a):
    s.sh(
        "kubectl describe pod worker-0",
        f"""
        Environment:
          RABBITMQ_NODENAME:       rabbit@worker-0
          RABBITMQ_ERLANG_COOKIE:  {a}
        Mounts:                    <none>""",
    )


@case(lambda r: enc(pem("EC " + PRIVATE, b64(121)(r))))
def kubeconfig_client_key(s, a):
    s.sh(
        "kubectl config view --raw | tail -4",
        f"users:\n- name: default\n  user:\n    client-key-data: {a}",
    )


@case(cat(b36(6), ".", b36(16)), hx(64))
def kubeadm_join_command(s, a, b):
    s.sh(
        "tail -3 init.log",
        f"  kubeadm join cp.example.com:6443 --token {a} \\\n"
        f"\t--discovery-token-ca-cert-hash sha256:{s(hx(64))} \\\n"
        f"\t--control-plane --certificate-key {b}",
    )


@case(hx(32))
def k3s_node_token(s, a):
    s.sh("sudo cat /var/lib/rancher/k3s/server/node-token", f"K10{s(hx(64))}::server:{a}")


@case(plain, b62(20))
def helm_set_values(s, a, b):
    s.sh(
        "helm upgrade -i wiki bitnami/mediawiki "
        f"--set mariadb.auth.rootPassword={a},mariadb.auth.password={b},replicaCount=2",
        "STATUS: deployed\nREVISION: 4",
    )


@case(human, hx(64))
def helm_get_values_jupyterhub(s, a, b):
    s.sh(
        "helm get values jhub",
        f"""
    USER-SUPPLIED VALUES:
    hub:
      config:
        DummyAuthenticator:
          password: {a}
    proxy:
      secretToken: {b}""",
    )


@case(lambda r: enc("robot$ci:" + b62(32)(r)))
def docker_config_auth(s, a):
    s.read("~/.docker/config.json", J(auths={"harbor.example.com": {"auth": a}}))


@case(cat("dckr", "_pat_", url(27)))
def docker_login_stdin(s, a):
    s.sh(f"printf %s {a} | docker login -u studio --password-stdin", "Login Succeeded")


@case(human)
def docker_inspect_env(s, a):
    s.sh(
        "docker inspect pihole --format '{{.Config.Env}}'",
        f"[TZ=Europe/Berlin WEBPASSWORD={a} DNSMASQ_USER=pihole FTL_CMD=no-daemon]",
    )


@case(plain)
def compose_neo4j_auth(s, a):
    s.write(
        "compose.yaml",
        f"""
    services:
      graph:
        image: neo4j:5
        environment:
          - NEO4J_AUTH=neo4j/{a}""",
    )


@case(cat("SWM", "TKN-1-", b36(50), "-", b36(25)))
def swarm_join_token(s, a):
    s.sh("docker swarm join-token worker -q", a)


@case(uid)
def docker_history_build_argument(s, a):
    s.sh(
        "docker history --no-trunc --format '{{.CreatedBy}}' site:latest",
        f"RUN |1 FONTAWESOME_TOKEN={a} /bin/sh -c npm ci # buildkit\nWORKDIR /app",
    )


@case(b64(32))
def apiserver_encryption_configuration(s, a):
    s.read(
        "/etc/kubernetes/enc.yaml",
        f"""
    kind: EncryptionConfiguration
    resources:
      - resources: [secrets]
        providers:
          - aescbc:
              keys:
                - name: key1
                  secret: {a}""",
    )


@case(plain)
def compose_healthcheck_argument_list(s, a):
    s.edit(
        "compose.yaml",
        'test: ["CMD", "redis-cli", "ping"]',
        f'test: ["CMD", "redis-cli", "-a", "{a}", "ping"]',
    )


@case(lambda r: enc(json.dumps({"a": hx(32)(r), "t": uid(r), "s": b64(36)(r)}, separators=",:")))
def cloudflared_container_command(s, a):
    s.sh(f"docker run -d cloudflare/cloudflared tunnel --no-autoupdate run --token {a}", s(hx(64)))


# Terraform and other infrastructure


@case(pw, uid)
def tfvars_proxmox(s, a, b):
    s.read(
        "terraform.tfvars",
        f'''
    pm_api_token_id     = "terraform@pve!build"
    pm_api_token_secret = "{b}"
    cipassword          = "{a}"
    cores               = 4''',
    )


@case(pw)
def tfstate_random_password_result(s, a):
    s.sh(
        """jq '.resources[] | select(.type=="random_password")' terraform.tfstate""",
        J(
            type="random_password",
            name="db",
            instances=[
                {"attributes": {"id": "none", "length": len(a), "result": a, "special": True}}
            ],
        ),
    )


@case(b62(32))
def terraform_output_json(s, a):
    s.sh("terraform output -json", J(redis_auth={"sensitive": True, "type": "string", "value": a}))


@case(hx(32), hx(32))
def terraform_plan_changed_value(s, a, b):
    s.sh(
        "terraform plan -no-color",
        f"""
          ~ environment {{
              ~ variables = {{
                  ~ "DD_API_KEY" = "{a}" -> "{b}"
                }}
            }}
    Plan: 0 to add, 1 to change, 0 to destroy.""",
    )


@case(human)
def terraform_variable_default(s, a):
    s.read(
        "variables.tf",
        f"""
    variable "vsphere_password" {{
      description = "vCenter login"
      type        = string
      default     = "{a}"
    }}""",
    )


@case(cat(b62(14), ".atlas", "v1.", b62(67)))
def terraform_cloud_credentials(s, a):
    s.read("~/.terraformrc", f'credentials "tfe.example.com" {{\n  token = "{a}"\n}}')


@case(b64(33), b64(33), b64(33), cat("hv", "s.", b62(24)))
def vault_operator_init(s, a, b, c, d):
    s.sh(
        "vault operator init -key-shares=3 -key-threshold=2",
        f"Unseal Key 1: {a}\nUnseal Key 2: {b}\nUnseal Key 3: {c}\n\nInitial Root Token: {d}",
    )


@case(pw, b62(32))
def vault_kv_table(s, a, b):
    s.sh(
        "vault kv get secret/swift/gateway",
        f"""
    ====== Data ======
    Key         Value
    ---         -----
    hmac_key    {b}
    password    {a}
    username    gateway""",
    )


@case(uid)
def consul_acl_bootstrap(s, a):
    s.sh(
        "consul acl bootstrap",
        f"AccessorID:       {s(uid)}\nSecretID:         {a}\n"
        "Description:      Bootstrap Token (Global Management)",
    )


@case(b64(32))
def nomad_gossip_key(s, a):
    s.write("/etc/nomad.d/server.hcl", f'server {{\n  enabled = true\n  encrypt = "{a}"\n}}')


@case(human, plain)
def ansible_inventory(s, a, b):
    s.read(
        "hosts.ini",
        f"[gpu]\ngpu1.example.com ansible_user=ops ansible_ssh_pass={b} ansible_become_pass='{a}'",
    )


@case(pw)
def pulumi_config_secret(s, a):
    s.sh(f"pulumi config set --secret dbPassword '{a}'")


@case(b64(32), b64(32))
def wireguard_showconf(s, a, b):
    s.sh(
        "sudo wg showconf wg0",
        f"[Interface]\nListenPort = 51820\nPrivateKey = {a}\n\n"
        f"[Peer]\nPublicKey = {s(b64(32))}\nPresharedKey = {b}\nAllowedIPs = 10.8.0.2/32",
    )


@case(cat("ts", "key-auth-", "k", b62(10), "CNTRL-", b62(33)), plain)
def cloud_init_user_data(s, a, b):
    s.write(
        "user-data",
        f"""
    #cloud-config
    chpasswd:
      expire: false
      list: |
        ubuntu:{b}
    runcmd:
      - [tailscale, up, --authkey, {a}]""",
    )


@case(plain, b62(16))
def switch_running_config(s, a, b):
    s.read(
        "backups/core-sw1.cfg",
        f"hostname core-sw1\n!\nsnmp-server community {a} RW\n"
        f"tacacs-server host 10.0.4.9 key {b}\n!",
    )


@case(human)
def ipmitool_password_flag(s, a):
    s.sh(
        f"ipmitool -I lanplus -H bmc7.example.com -U ADMIN -P '{a}' chassis power status",
        "Chassis Power is off",
    )


@case(cat("AQ", b62(35), "A=="))
def ceph_keyring(s, a):
    s.sh("ceph auth get client.admin", f'[client.admin]\n\tkey = {a}\n\tcaps mon = "allow *"')


@case(b64(32))
def bind_tsig_key(s, a):
    s.sh("tsig-keygen acme", f'key "acme" {{\n\talgorithm hmac-sha256;\n\tsecret "{a}";\n}};')


@case(human, b62(24))
def freeradius_and_keepalived(s, a, b):
    s.grep(
        "secret|auth_pass",
        f"/etc/freeradius/3.0/clients.conf:31:\tsecret = {b}",
        f"/etc/keepalived/keepalived.conf:12:        auth_pass {a}",
    )


# Dotfiles and credential files


@case(hx(40))
def netrc_one_line(s, a):
    s.sh("cat ~/.netrc", f"machine wandb.example.com login user password {a}")


@case(human, b62(20))
def pgpass_rows(s, a, b):
    s.read("~/.pgpass", f"db.example.com:5432:genomes:reader:{a}\nlocalhost:*:*:postgres:{b}")


@case(uid, lambda r: enc(b36(52)(r)))
def npmrc_private_feeds(s, a, b):
    s.read("~/.npmrc", f"//npm.example.com/:_authToken={a}\n//feed.example.com/npm/:_password={b}")


@case(cat("py", "pi-", "AgEIcHlw", "aS5vcmc", url(150)))
def pypirc_upload_token(s, a):
    s.read("~/.pypirc", f"[pypi]\nusername = __token__\npassword = {a}")


@case(lambda r: quote(pw(r), safe=""))
def git_credentials_percent_encoded(s, a):
    s.sh("cat ~/.git-credentials", f"https://deploy%40example.com:{a}@git.example.com")


@case(cat("K00", b64(21)), url(43))
def rclone_remotes(s, a, b):
    s.sh(
        "rclone config show",
        f"[b2]\ntype = b2\naccount = {s(hx(25))}\nkey = {a}\n\n"
        f"[nas]\ntype = sftp\nhost = nas.example.com\npass = {b}",
    )


@case(pw)
def maven_settings_server(s, a):
    a = a.replace("&", "@")
    s.read(
        "~/.m2/settings.xml",
        "<server>\n  <id>releases</id>\n  <username>build</username>\n"
        f"  <password>{a}</password>\n</server>",
    )
    return [a]


@case(human, plain)
def gradle_signing_properties(s, a, b):
    s.read("android/key.properties", f"storePassword={a}\nkeyPassword={b}\nkeyAlias=upload")


@case(cat("h", "f_", of(UP + LOW)(34)), hx(36))
def fish_config_exports(s, a, b):
    s.read(
        "~/.config/fish/config.fish",
        f"set -gx EDITOR nvim\nset -gx HF_TOKEN {a}\nset -gx NCBI_API_KEY {b}",
    )


@case(plain, human)
def zsh_history_sshpass_and_sudo(s, a, b):
    s.sh(
        "tail -2 ~/.zsh_history",
        f": 1767001122:0;sshpass -p {a} ssh pi@printer.example.com\n"
        f": 1767001190:0;echo '{b}' | sudo -S apt upgrade",
    )


@case(cat("b3BlbnNzaC1r", "ZXktdjEAAAAA", b64(282)))
def openssh_key_with_line_numbers(s, a):
    s.read("~/.ssh/deploy_ed25519", block := pem("OPENSSH " + PRIVATE, a, 70))
    return rows(block)


@case(cat("MIIEvQIBADAN", b64(1206)))
def service_account_json(s, a):
    block = pem(PRIVATE, a)
    s.read("sa.json", J(type="service_account", private_key=block, client_email="ci@example.com"))
    return rows(block)


@case(cat("AGE-SEC", "RET-KEY-1", bech(58)))
def sops_age_identity(s, a):
    s.read("~/.config/sops/age/keys.txt", f"# public key: age1{s(bech(58)).lower()}\n{a}")


@case(phrase)
def wpa_supplicant_psk(s, a):
    s.read(
        "/etc/wpa_supplicant/wpa_supplicant.conf", f'network={{\n\tssid="attic"\n\tpsk="{a}"\n}}'
    )


@case(of(LOW)(16))
def postfix_sasl_passwd(s, a):
    s.sh("sudo cat /etc/postfix/sasl_passwd", f"[smtp.example.com]:587 alerts@example.com:{a}")


@case(plain)
def fstab_cifs_options(s, a):
    s.grep("cifs", f"/etc/fstab:9://nas.example.com/media /mnt cifs user=tv,pass={a},uid=1000 0 0")


@case(hx(32))
def kaggle_json(s, a):
    s.sh("cat ~/.kaggle/kaggle.json", f'{{"username":"visionlab","key":"{a}"}}')


@case(phrase)
def restic_password_file(s, a):
    s.write("~/.config/restic/password", a)
    s.sh("restic -p ~/.config/restic/password init", "created restic repository 3fa91c07be")


@case(cat("nt", "n_", num(11), b62(35)), cat("BS", "A", url(28)))
def mcp_server_environment(s, a, b):
    s.write(
        ".mcp.json",
        J(
            mcpServers={
                "notes": {"command": "notes-mcp", "env": {"NOTION_TOKEN": a}},
                "search": {"command": "npx", "args": ["-y", "search-mcp", "--brave-api-key", b]},
            }
        ),
    )


# Databases


@case(plain)
def mysqldump_attached_password(s, a):
    s.sh(
        f"mysqldump -h db.example.com -uwp -p{a} client_site > dump.sql",
        "mysqldump: [Warning] Using a password on the command line interface can be insecure.",
    )


@case(pw)
def postgres_alter_role(s, a):
    s.sh(f"psql <<'SQL'\nALTER ROLE etl WITH LOGIN ENCRYPTED PASSWORD '{a}';\nSQL", "ALTER ROLE")


@case(human)
def mysql_identified_with(s, a):
    s.write("init.sql", f"CREATE USER 'bi'@'%' IDENTIFIED WITH caching_sha2_password BY '{a}';")


@case(plain)
def oracle_sqlplus_connect(s, a):
    s.sh(f"sqlplus -s recon/{a}@//ora.example.com:1521/COREPDB @eod.sql", "412 rows selected.")


@case(pw)
def sqlcmd_password_flag(s, a):
    s.sh(f"sqlcmd -S sql.example.com -U sa -P '{a}' -C -Q 'SELECT 1'", "(1 rows affected)")


@case(pw)
def odbc_braced_pwd(s, a):
    s.read(
        "reports/dsn.txt",
        "Driver={ODBC Driver 18 for SQL Server};Server=sql.example.com;"
        f"Uid=reports;Pwd={{{a}}};Encrypt=yes",
    )


@case(b62(16))
def mongodb_uri_in_error(s, a):
    s.sh(
        "node seed.js",
        "MongoServerError: bad auth : Authentication failed.\n"
        f"  uri: 'mongodb+srv://seed:{a}@cluster0.example.com/app?retryWrites=true'",
    )


@case(hx(48))
def redis_config_get(s, a):
    s.sh("redis-cli --no-raw CONFIG GET requirepass", f'1) "requirepass"\n2) "{a}"')


@case(b62(28))
def redis_acl_setuser(s, a):
    s.sh(f"redis-cli ACL SETUSER queue on '>{a}' '~jobs:*' +@all", "OK")


@case(url(20))
def elasticsearch_reset_password(s, a):
    s.sh(
        "bin/elasticsearch-reset-password -u elastic -b",
        f"Password for the [elastic] user successfully reset.\nNew value: {a}",
    )


@case(b64(48))
def kafka_jaas_config(s, a):
    s.read(
        "client.properties",
        "security.protocol=SASL_SSL\nsasl.jaas.config=org.apache.kafka."
        f"common.security.plain.PlainLoginModule required username='pay' password='{a}';",
    )


@case(human, b62(22))
def pgbouncer_userlist(s, a, b):
    s.read("/etc/pgbouncer/userlist.txt", f'"app" "{a}"\n"metrics" "{b}"')


@case(hx(40), hx(40))
def psql_table_of_api_keys(s, a, b):
    s.sh(
        "psql -c 'select id, name, api_key from partners'",
        f"""
     id |  name   |                 api_key
    ----+---------+------------------------------------------
      1 | courier | {a}
      2 | billing | {b}
    (2 rows)""",
    )


@case(b62(24))
def sqlite_settings_rows(s, a):
    s.sh(
        "sqlite3 app.db 'select * from settings'",
        f"smtp_host|mail.example.com\nsmtp_password|{a}\nsmtp_port|587",
    )


@case(plain)
def rabbitmq_add_user(s, a):
    s.sh(f"rabbitmqctl add_user ingest {a}", 'Adding user "ingest" ...')


@case(cat(url(86), "=="))
def influx_auth_list(s, a):
    s.sh(
        "influx auth list",
        f"ID\t\t\tDescription\tToken\t\tUser Name\n{s(hx(16))}\ttelegraf\t{a}\tadmin",
    )


@case(human)
def ldapsearch_bind(s, a):
    s.sh(
        f"ldapsearch -x -H ldaps://ldap.example.com -D cn=admin,dc=example,dc=com -w '{a}' uid=svc",
        "ldap_bind: Invalid credentials (49)",
    )


@case(b62(12))
def mysql_temporary_root_password(s, a):
    s.sh(
        "docker logs db | tail -2",
        f"[Note] [Entrypoint]: GENERATED ROOT PASSWORD: {a}\n"
        "[Note] [Entrypoint]: Stopping temporary server",
    )


@case(phrase)
def sqlcipher_pragma_key(s, a):
    s.sh(f"""sqlcipher cohort.db "PRAGMA key = '{a}'; SELECT count(*) FROM visits;" """, "ok\n912")


# CI configs and logs


@case(uid)
def actions_codecov_token(s, a):
    s.edit(
        ".github/workflows/ci.yml",
        f"        with:\n          token: {a}",
        "        with:\n          token: ${{ secrets.CODECOV_TOKEN }}",
    )


@case(b62(24))
def gh_secret_set_body(s, a):
    s.sh(f"gh secret set VERCEL_TOKEN --body {a}", "✓ Set Actions secret VERCEL_TOKEN")


@case(cat("A", B36(28)))
def actions_runner_registration(s, a):
    s.sh(
        f"./config.sh --url https://git.example.com/lab --token {a} --unattended",
        "√ Runner successfully added",
    )


@case(cat("gl", "rt-", url(20)), aws)
def gitlab_runner_toml(s, a, b):
    s.read(
        "/etc/gitlab-runner/config.toml",
        f'[[runners]]\n  name = "docker"\n  token = "{a}"\n'
        f'  [runners.cache.s3]\n    SecretKey = "{b}"\n    BucketName = "ci-cache"',
    )


@case(pw)
def gitlab_variables_api(s, a):
    s.sh(
        "glab api projects/42/variables",
        json.dumps(
            [
                {
                    "variable_type": "env_var",
                    "key": "SFTP_PASSWORD",
                    "value": a,
                    "protected": True,
                    "masked": False,
                }
            ]
        ),
    )


@case(hx(32))
def jenkins_initial_admin_password(s, a):
    s.sh(
        "docker logs jenkins",
        "Jenkins initial setup is required.\n"
        f"Please use the following password to proceed to installation:\n\n{a}\n\n"
        "This may also be found at: /var/jenkins_home/secrets/initialAdminPassword",
    )


@case(hx(64))
def jenkins_agent_in_process_list(s, a):
    s.sh(
        "ps -eo pid,args | grep agent.jar",
        f" 2210 java -jar agent.jar -url https://ci.example.com/ -secret {a} -name build-3",
    )


@case(cat("11", hx(32)))
def jenkins_curl_user(s, a):
    s.sh(f"curl -X POST -u release:{a} https://ci.example.com/job/nightly/build")


@case(hx(40))
def sonar_login_in_trace(s, a):
    s.sh("tail build.log", f"[Pipeline] sh\n+ mvn -B sonar:sonar -Dsonar.login={a}\nBUILD FAILURE")


@case(human)
def jarsigner_in_build_log(s, a):
    s.sh(
        "gh run view 8812 --log-failed",
        "sign\tRun\t2026-01-09T10:02:11.4410023Z + jarsigner "
        f"-keystore release.jks -storepass '{a}' app.aab upload",
    )


@case(b36(52))
def azure_pipelines_setvariable(s, a):
    s.read(
        "azure-pipelines.yml",
        f'steps:\n- bash: echo "##vso[task.setvariable variable=feedPat;issecret=true]{a}"',
    )


@case(lambda r: enc("x-access-token:gh" + "s_" + b62(36)(r)))
def checkout_extraheader(s, a):
    s.sh(
        "git config --local -l",
        f"core.bare=false\nhttp.https://git.example.com/.extraheader=AUTHORIZATION: basic {a}",
    )


@case(groups(of(LOW)(4), 4, "-"), phrase)
def fastlane_environment(s, a, b):
    s.read(
        "fastlane/Fastfile",
        f'before_all do\n  ENV["MATCH_PASSWORD"] = "{b}"\n'
        f'  ENV["FASTLANE_APPLE_APPLICATION_SPECIFIC_PASSWORD"] = "{a}"\nend',
    )


@case(b62(24))
def slack_webhook_in_pipeline(s, a):
    s.read(
        ".drone.yml",
        "- name: notify\n  image: plugins/slack\n  settings:\n    webhook: "
        f"https://hooks.example.com/services/T{s(B36(10))}/B{s(B36(10))}/{a}",
    )


@case(uid)
def cypress_record_key(s, a):
    s.grep(
        "cypress run", f".circleci/config.yml:44:      - run: npx cypress run --record --key {a}"
    )


@case(cat("oy", "2", b36(43)))
def nuget_push_key(s, a):
    s.sh(
        f"dotnet nuget push Ledger.1.4.0.nupkg -k {a} -s https://nuget.example.com/v3/index.json",
        "Your package was pushed.",
    )


@case(plain)
def lftp_deploy_step(s, a):
    s.read(
        ".gitlab-ci.yml",
        "deploy:\n  script:\n"
        f'    - lftp -u bakery,{a} ftp.example.com -e "mirror -R dist/ www/; quit"',
    )


@case(hx(50), cat("sntry", "u_", hx(64)))
def buildkite_printenv(s, a, b):
    s.sh(
        "grep -A4 printenv job.log",
        f"\x1b[90m$\x1b[0m printenv\r\nBUILDKITE_AGENT_TOKEN={a}\r\n"
        f"CI=true\r\nSENTRY_AUTH_TOKEN={b}\r\n",
    )


@case(human)
def makefile_conditional_default(s, a):
    s.read("Makefile", f"NEXUS_USER ?= ci\nNEXUS_PW   ?= {a}\n\npublish:\n\t./publish.sh")


# Source code


@case(of(LOW + NUM + "!@#$%^&*(-_=+)")(50))
def django_secret_fallback(s, a):
    s.read("site/settings.py", f"DEBUG = False\nSECRET_KEY = os.environ.get('SECRET_KEY', '{a}')")


@case(human)
def python_smtp_login(s, a):
    s.write(
        "notify.py",
        'with smtplib.SMTP_SSL("mail.example.com") as smtp:\n'
        f'    smtp.login("freezer@example.com", "{a}")\n    smtp.send_message(alert)',
    )


@case(plain)
def python_requests_auth_tuple(s, a):
    s.edit("sync.py", "r = requests.get(URL)", f'r = requests.get(URL, auth=("archive", "{a}"))')


@case(b64(32))
def python_fernet_constructor(s, a):
    a = a.replace("+", "-").replace("/", "_")
    s.grep(
        "Fernet", "pii.py:2:from cryptography.fernet import Fernet", f"pii.py:9:f = Fernet(b'{a}')"
    )
    return [a]


@case(cat("sk", "_live_", "51", b62(97)), cat("wh", "sec_", b62(32)))
def node_stripe_client(s, a, b):
    s.read(
        "api/pay.js",
        f"const stripe = require('stripe')('{a}');\n"
        f"const event = stripe.webhooks.constructEvent(req.body, sig, '{b}');",
    )


@case(phrase)
def typescript_jwt_sign(s, a):
    s.edit(
        "src/session.ts",
        f"return jwt.sign({{ sub: id }}, '{a}', {{ expiresIn: '7d' }});",
        "return jwt.sign({ sub: id }, env.JWT_SECRET, { expiresIn: '7d' });",
    )


@case(b62(18))
def go_mysql_dsn(s, a):
    s.read(
        "store/db.go", f'\tdb, err := sql.Open("mysql", "api:{a}@tcp(db.example.com:3306)/shop")'
    )


@case(b62(40))
def go_byte_slice_key(s, a):
    s.grep(
        "signingKey",
        f'auth/jwt.go:14:var signingKey = []byte("{a}")',
        "auth/jwt.go:31:\treturn tok.SignedString(signingKey)",
    )


@case(human)
def java_driver_manager(s, a):
    s.read(
        "src/Batch.java",
        "Connection c = DriverManager.getConnection(\n"
        f'    "jdbc:db2://host.example.com:50000/LOANS", "batch", "{a}");',
    )


@case(pw)
def csharp_network_credential(s, a):
    s.read(
        "Mailer.cs",
        'var client = new SmtpClient("mail.example.com");\n'
        f'client.Credentials = new NetworkCredential("statements", "{a}");',
    )


@case(pw, of(B62 + "!@#$%^&*()-_[]{}<>~+=,.;:/?|")(64))
def wordpress_defines(s, a, b):
    s.read(
        "wp-config.php",
        f"<?php\ndefine( 'DB_USER', 'wp' );\ndefine( 'DB_PASSWORD', '{a}' );\n"
        f"define( 'NONCE_SALT',       '{b}' );",
    )


@case(hx(32))
def ruby_twilio_client(s, a):
    s.read("lib/sms.rb", f"client = Twilio::REST::Client.new('{'A' + 'C'}{s(hx(32))}', '{a}')")


@case(b62(32))
def rust_typed_constant(s, a):
    s.read("src/feed.rs", f'use reqwest::Client;\n\nconst MARKET_API_KEY: &\'static str = "{a}";')


@case(plain, b62(32))
def arduino_defines(s, a, b):
    s.write(
        "sensor/config.h",
        f'#define WIFI_SSID "garage"\n#define WIFI_PASS "{a}"\nchar blynkAuth[] = "{b}";',
    )


@case(HX(32))
def r_redcap_token(s, a):
    s.read(
        "pull.R", f'library(REDCapR)\ntoken <- "{a}"\nds <- redcap_read(redcap_uri = uri, token)'
    )


@case(pw)
def powershell_secure_string(s, a):
    s.read(
        "Join-Domain.ps1",
        f"$sec = ConvertTo-SecureString '{a}' -AsPlainText -Force\n"
        "$cred = New-Object PSCredential('CORP\\svc_join', $sec)",
    )


@case(b62(32))
def notebook_escaped_cell(s, a):
    s.sh(
        "grep -n environ eval.ipynb",
        "18:    " + json.dumps(f'os.environ["MISTRAL_API_KEY"] = "{a}"\n') + ",",
    )


@case(hx(32))
def android_string_resource(s, a):
    s.grep(
        "secret", f'res/values/strings.xml:7:    <string name="facebook_app_secret">{a}</string>'
    )


@case(hx(64))
def hardhat_deployer_account(s, a):
    s.read(
        "hardhat.config.js",
        "networks: {\n  mainnet: {\n    url: 'https://rpc.example.com',\n"
        f"    accounts: ['0x{a}'],\n  }},\n}},",
    )


# HTTP traces


@case(lambda r: enc("teller:" + human(r)))
def curl_verbose_basic(s, a):
    s.sh(
        "curl -vn https://core.example.com/accounts",
        f"> GET /accounts HTTP/2\n> Authorization: Basic {a}\n>\n< HTTP/2 403",
    )


@case(b36(32))
def response_sets_session_cookie(s, a):
    s.sh(
        "curl -si -d @login.txt https://app.example.com/login/",
        "HTTP/2 302\nlocation: /admin/\n"
        f"set-cookie: sessionid={a}; HttpOnly; Max-Age=1209600; Path=/; Secure",
    )


@case(HX(32), url(60))
def copied_curl_with_cookies(s, a, b):
    s.me(
        "This works from the browser:\ncurl 'https://portal.example.com/api/me' \\\n"
        f"  -b 'lang=en; JSESSIONID={a}; remember-me={b}' \\\n  -H 'accept: */*'"
    )


@case(jwt, url(43))
def oauth_token_response(s, a, b):
    s.sh("./get-token.sh", json.dumps({"access_token": a, "expires_in": 300, "refresh_token": b}))


@case(b62(32))
def oauth_form_body(s, a):
    s.sh(
        "curl https://id.example.com/token -d "
        f"'grant_type=client_credentials&client_id=recon&client_secret={a}&scope=read'",
        '{"error":"unauthorized_client"}',
    )


@case(hx(32))
def har_header_pairs(s, a):
    s.sh(
        "jq '.log.entries[0].request.headers' trace.har",
        J([{"name": "Accept", "value": "*/*"}, {"name": "Ocp-Apim-Subscription-Key", "value": a}]),
    )


@case(url(20), hx(32))
def nginx_access_log_queries(s, a, b):
    s.sh(
        "tail -2 /var/log/nginx/access.log",
        "\n".join(
            f'10.0.0.8 - - [04/Feb/2026:19:22:01 +0000] "GET {x} HTTP/1.1" 200 5120'
            for x in (f"/library/sections?X-Plex-Token={a}", f"/api/v3/queue?apikey={b}&page=1")
        ),
    )


@case(lambda r: quote(b64(32)(r), safe=""))
def azure_sas_url(s, a):
    s.sh(
        "azcopy copy run7.tar 'https://blob.example.com/raw?sp=racw&se=2027-01-01T00:00:00Z"
        f"&sv=2022-11-02&sr=c&sig={a}'",
        "Final Job Status: Completed",
    )


@case(cat("AA", url(33)))
def telegram_bot_url_in_log(s, a):
    s.sh(
        "journalctl -u alerts -n1 -o cat",
        "INFO:httpx:HTTP Request: POST "
        f'https://tg.example.com/bot7{s(num(9))}:{a}/sendMessage "HTTP/1.1 400 Bad Request"',
    )


@case(human)
def soap_username_token(s, a):
    s.sh(
        "tail soap.log",
        "<wsse:UsernameToken><wsse:Username>clearing</wsse:Username>"
        f'<wsse:Password Type="#PasswordText">{a}</wsse:Password></wsse:UsernameToken>',
    )


@case(uid)
def splunk_hec_header(s, a):
    s.sh(
        f"curl https://hec.example.com/services/collector -H 'Authorization: Splunk {a}' -d @e",
        '{"text":"Success","code":0}',
    )


@case(b62(40))
def python_http_client_debug(s, a):
    s.sh(
        "python fetch.py --debug",
        "send: b'GET /v1/rates HTTP/1.1\\r\\nHost: fx.example.com\\r\\n"
        f"x-api-key: {a}\\r\\nAccept: */*\\r\\n\\r\\n'\nreply: 'HTTP/1.1 403 Forbidden\\r\\n'",
    )


@case(lambda r: enc("\0news@example.com\0" + human(r)))
def smtp_auth_plain_trace(s, a):
    s.sh("tail swaks.log", f"<~  250 AUTH PLAIN LOGIN\n ~> AUTH PLAIN {a}\n<~  235 2.7.0 Accepted")


@case(plain)
def ftp_verbose_pass(s, a):
    s.sh(
        "curl -vn ftp://files.example.com/",
        f"> USER florist\n< 331 Password required\n> PASS {a}\n< 230 Logged in",
    )


@case(hx(48))
def jupyter_server_url(s, a):
    s.sh(
        "jupyter server list",
        f"Currently running servers:\nhttp://gpu2.example.com:8888/?token={a} :: /scratch/lab",
    )


@case(plain)
def rtsp_camera_url(s, a):
    s.sh(
        "docker logs frigate | tail -1",
        "[ERROR] Error opening input file "
        f"rtsp://admin:{a}@cam3.example.com:554/Streaming/Channels/101.",
    )


@case(b32(32))
def totp_enrolment_response(s, a):
    s.sh(
        "http POST https://app.example.com/mfa/enrol",
        J(uri=f"otpauth://totp/Example:ops@example.com?secret={a}&issuer=Example"),
    )


@case(pw)
def axios_error_dump(s, a):
    body = json.dumps({"email": "ops@example.com", "password": a}, separators=",:")
    s.sh(
        "node login.js",
        "AxiosError: Request failed with status code 500\n  config: {\n"
        f"    method: 'post',\n    data: '{body}'\n  }}",
    )


@case(cat("shp", "at_", hx(32)))
def httpie_shopify_header(s, a):
    s.sh(
        f"http https://shop.example.com/admin/api/2025-01/orders.json X-Shopify-Access-Token:{a}",
        '{"orders":[]}',
    )


# Chat


@case(hx(32))
def bare_answer_to_key_question(s, a):
    s.ai("The weather service returns 401. What is your API key?")
    s.me(a)


@case(human)
def bare_answer_to_sudo_question(s, a):
    s.sh("sudo -n systemctl restart smbd", "sudo: a password is required")
    s.ai("I need the sudo password for this box, or you can run it yourself.")
    s.me(a)


@case(plain)
def password_mid_sentence(s, a):
    s.me(f"the router is at 192.168.1.1, password is {a} and the user is just admin")


@case(human)
def login_slash_pair(s, a):
    s.me(f"Client sent the CMS login: editor@example.com / {a} - can you check the contact form?")


@case(pw)
def claude_reports_generated_password(s, a):
    s.me("Set up a read-only account for the auditors.")
    s.ai(f"Done. The account is `audit_ro` and I set its password to `{a}`. Store it safely.")


@case(human, b62(20))
def claude_markdown_table(s, a, b):
    s.me("Summarise the logins you set up.")
    s.ai(
        "| Service | User | Password |\n|---|---|---|\n"
        f"| Grafana | admin | `{a}` |\n| Portainer | ops | {b} |"
    )


@case(plain, human)
def rotated_from_old_to_new(s, a, b):
    s.me(f"I changed the database password from {a} to {b} this morning, so update the configs")


@case(cat("sk-", "ant-", "api03-", url(93), "AA"))
def pasted_key_without_label(s, a):
    s.me(f"try this one instead {a}")


@case(uid)
def uuid_key_in_prose(s, a):
    s.me(f"Here's the Postmark server token for production: {a}. Send one test mail.")


@case(lambda r: " ".join(r.sample(WORDS, 5)))
def passphrase_with_spaces(s, a):
    s.me(f'The passphrase for the backup disk is "{a}", all lower case.')


@case(groups(of(LOW)(4), 4, " "))
def app_password_in_groups(s, a):
    s.me(f"ok I made an app password for the mailbox: {a}")


@case(human)
def german_password_sentence(s, a):
    s.me(f"Das Passwort für den Cluster lautet {a} und der Benutzer heißt hpcadmin.")


@case(b62(32))
def key_repeated_later_without_label(s, a):
    s.me(f"MAPS_SECRET={a}\nthat's what I have in the dashboard")
    s.ai(f"The deployed value has a trailing space after {a}, which explains the failure.")


@case(plain)
def queued_password_correction(s, a):
    s.sh("./mount-share.sh", "mount error(13): Permission denied")
    s.t.queued(f"oh sorry, the pw is actually {a}")


@case(*[cat(hx(5), "-", hx(5))] * 4)
def recovery_codes_list(s, *codes):
    s.me("Put these 2FA recovery codes in the team vault:\n" + "\n".join(codes))


@case(pw)
def pasted_helpdesk_ticket(s, a):
    s.me(
        "From the ticket:\n\n> Your SFTP account is ready.\n> Host: sftp.example.com\n"
        f"> Username: settle01\n> Temporary password:\n> {a}\n\nWrite the upload script."
    )


@case(b62(48))
def claude_thinks_about_secret(s, a):
    s.me("Why do the signatures differ?")
    text = f"The webhook signing secret they use is {a}, so the HMAC should match the raw body."
    s.t.assistant([{"type": "thinking", "thinking": text, "signature": s(b64(90))}])


@case(human, plain)
def two_secrets_in_one_answer(s, a, b):
    s.ai("What are the keystore password and the MQTT password?")
    s.me(f"keystore is {a} and mqtt is {b}")


@case(cat("xo", "xb-", num(13), "-", num(13), "-", b62(24)))
def claude_warns_about_committed_token(s, a):
    s.me("Review this branch before I push.")
    s.ai(f"One blocker: **{a}** is hard-coded in `bot.py`. Revoke it first.")


# Harmless: these must survive


def shown(name, command, output, *keep):
    """A command and its output. `{0}`, `{1}` stand for what must survive: text or a generator."""

    def body(s, *values):
        s.sh(command.format(*values), output.format(*values))

    body.__name__ = name
    safe(*map(cat, keep))(body)


def source(name, path, *lines):
    """A file whose every line must survive."""

    def body(s):
        s.read(path, "\n".join(lines))
        return [x.strip() for x in lines]

    body.__name__ = name
    safe()(body)


shown(
    "pytest_names",
    "pytest -v",
    "tests/test_auth.py::{0} PASSED\ntests/test_auth.py::{1} FAILED",
    "test_password_reset_token_expires_after_24h",
    "test_api_key_rotation[sha256-v2]",
)
shown("go_test_names", "go test -v ./auth", "--- PASS: {0} (0.02s)", "TestOAuth2RefreshTokenReuse")
shown(
    "git_log_hashes",
    "git log --format=oneline -2",
    "{0} Rotate token\n{1} Hide password field",
    hx(40),
    hx(40),
)
shown("sha256sum_output", "sha256sum *.tar.gz", "{0}  secrets-operator-1.4.tar.gz", hx(64))
shown("image_digest", "docker pull vault:1.13", "Digest: sha256:{0}", hx(64))
shown(
    "lockfile_integrity",
    "grep -A1 js-tokens package-lock.json",
    '"node_modules/js-tokens": {{\n  "integrity": "sha512-{0}",',
    b64(64),
)
shown("go_sum_hash", "grep oauth2 go.sum", "golang.org/x/oauth2 v0.21.0 h1:{0}", b64(32))
shown("request_id_of_auth_error", "tail -1 api.log", 'msg="invalid token" request_id={0}', uid)
shown(
    "azure_account_identifiers", "az account show", '{{"id": "{0}", "tenantId": "{1}"}}', uid, uid
)
shown("kms_key_identifier", "aws kms list-keys", '{{"Keys": [{{"KeyId": "{0}"}}]}}', uid)
shown(
    "kubectl_secret_names",
    "kubectl get secrets",
    "NAME  TYPE  DATA\n{0}  Opaque  1\n{1}  Opaque  2",
    "sh.helm.release.v1.grafana.v12",
    "postgres-admin-password",
)
shown("pod_names", "kubectl logs {0}", "listening on :8080", cat("token-api-", hx(9), "-", b36(5)))
shown("host_key_fingerprint", "ssh-keygen -lf host.pub", "256 SHA256:{0} nas (ED25519)", b62(43))
shown("gpg_fingerprint", "git verify-commit HEAD", "gpg: using RSA key {0}", HX(40))
shown(
    "usage_token_counts", "tail -1 usage.log", "{0} {1}", "input_tokens=1843221", "max_tokens=8192"
)
shown(
    "terraform_hidden_values",
    "terraform plan",
    "  + password = {0}\n  + token = {1}",
    "(sensitive value)",
    "(known after apply)",
)
shown(
    "port_and_directory_flags",
    "mkdir -p {0} && docker run -p {1} web",
    "",
    "build/Release2026",
    "8443:443",
)
shown(
    "working_directory_variables",
    "env | grep PWD",
    "PWD={0}\nOLDPWD={1}",
    "/srv/app/services/auth2",
    "/home/dev/lab-2026",
)
shown(
    "cache_key_in_ci_log",
    "grep Cache job.log",
    "Cache restored from key: {0}",
    cat("Linux-node-", hx(64)),
)
shown(
    "etag_and_trace_headers",
    "curl -I https://example.com",
    'etag: "{0}"\nx-b3-traceid: {1}',
    hx(32),
    hx(32),
)
shown(
    "migration_revision",
    "alembic heads -v",
    "Rev: {0} (head)\nPath: versions/{1}",
    hx(12),
    "20260114_add_password_reset_tokens.py",
)
shown(
    "payment_object_ids",
    "./last-charge",
    "intent {0} for {1} succeeded",
    cat("pi_3", b62(23)),
    cat("cus_", b62(14)),
)
shown(
    "authentication_error_text",
    "psql -U etl",
    "FATAL:  {0}\nsudo: {1}",
    'password authentication failed for user "etl"',
    "3 incorrect password attempts",
)
shown("disk_uuid", "cat /etc/crypttab", "data UUID={0} {1} luks", uid, "/etc/keys/data.key")
source(
    "python_reads_environment",
    "conf.py",
    'password = os.environ["DB_PASSWORD"]',
    "token = request.headers.get(AUTH_HEADER)",
    "secret = load_secret(name, version=2)",
)
source(
    "typescript_types",
    "types.ts",
    "password: string;",
    "accessToken?: OAuth2AccessToken;",
    "apiKey: config.stripe.apiKey,",
)
source(
    "java_password_encoder",
    "Auth.java",
    "PasswordEncoder encoder = new BCryptPasswordEncoder(12);",
    "String password = form.getPassword();",
)
source(
    "actions_references",
    "ci.yml",
    "password: ${{ secrets.REGISTRY_PASSWORD }}",
    "id-token: write",
    "secrets: inherit",
)
source(
    "env_example_placeholders",
    ".env.example",
    "API_KEY=<your-api-key>",
    "DB_PASSWORD=${DB_PASS}",
    "SLACK_TOKEN=your-token-here",
)
source(
    "helm_secret_references",
    "values.yaml",
    "existingSecret: grafana-admin-v2",
    "passwordKey: admin-password",
    "secretName: wildcard-example-com-tls",
)
source(
    "secret_file_paths",
    "compose.yaml",
    "POSTGRES_PASSWORD_FILE: /run/secrets/pg_password",
    "ssl_certificate_key: /etc/ssl/private/site2026.key",
)
source(
    "password_policy_settings",
    "app.ini",
    "password_min_length = 12",
    "token_ttl = 3600s",
    "password_encryption = scram-sha-256",
)
source(
    "interface_translations",
    "en.json",
    '"password": "Password",',
    '"forgotPassword": "Forgot your password?",',
    '"tokenExpired": "Your link has expired"',
)
source(
    "sql_schema",
    "schema.sql",
    "password_hash VARCHAR(255) NOT NULL,",
    "api_key_id UUID REFERENCES api_keys(id),",
    "PRIMARY KEY (tenant_id, token_id)",
)
source(
    "tokenizer_settings",
    "train.py",
    'tokenizer_name = "xlm-roberta-base"',
    'eos_token = "<|endoftext|>"',
    "pad_token_id = 50256",
)
source(
    "terraform_references",
    "db.tf",
    "password = random_password.db.result",
    "secret_id = aws_secretsmanager_secret.db.id",
)
source(
    "shell_variables_in_commands",
    "run.sh",
    'curl -H "Authorization: Bearer $API_TOKEN" "$URL"',
    'psql "postgres://app:${PGPASS}@db.example.com/app"',
    "TOKEN=$(gcloud auth print-access-token)",
)
source(
    "sshd_and_nsswitch",
    "/etc/notes.conf",
    "PasswordAuthentication no",
    "PermitRootLogin prohibit-password",
    "passwd: files systemd",
)


@safe()
def prose_about_passwords(s):
    s.me(a := "The password is stored in 1Password and the token is rotated every 90 days.")
    s.ai(b := "The key is idempotency: the secret is base64-encoded, not encrypted.")
    return [a, b]


@safe(hx(40))
def bare_answer_to_commit_question(s, a):
    s.ai("Which commit broke the token refresh?")
    s.me(a)

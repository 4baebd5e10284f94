package io.fleetwatch.app.production;

import static org.apache.kafka.common.acl.AclPermissionType.ALLOW;

import io.fleetwatch.app.cluster.Grant;
import io.fleetwatch.app.cluster.Provisioning;
import io.fleetwatch.app.embedded.Broker;
import io.fleetwatch.app.embedded.Registry;
import io.fleetwatch.testing.Certificate;
import io.fleetwatch.testing.Http;
import io.fleetwatch.testing.Ports;
import io.fleetwatch.testing.Scratch;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.handler.BodyHandler;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;

/**
 * A broker with TLS, SCRAM, ACLs and a topic policy, and a registry behind TLS that wants a login
 * or a token.
 */
final class SecuredCluster implements AutoCloseable {
  static final String PASSWORD = "s3cret";

  private static final Set<String> REGISTRY_LOGINS =
      Set.of("Basic bWU6czNjcmV0", "Bearer " + PASSWORD);

  final int port = Ports.free();
  final int registryPort;

  private final Vertx vertx = Vertx.vertx();
  private final Broker broker =
      Broker.start(Scratch.folder(), Uuid.randomUuid().toString(), settings(port));

  SecuredCluster() {
    Registry registry = new Registry(vertx, Scratch.folder().resolve("registry.json"), 0);
    Router gate = Router.router(vertx);
    gate.route()
        .handler(BodyHandler.create(false))
        .blockingHandler(
            request -> {
              if (!REGISTRY_LOGINS.contains(
                  String.valueOf(request.request().getHeader("Authorization")))) {
                request
                    .response()
                    .setStatusCode(401)
                    .end("{\"error_code\": 401, \"message\": \"Unauthorized\"}");
                return;
              }
              byte[] body =
                  request.body().isEmpty() ? new byte[0] : request.body().buffer().getBytes();
              Http.Response answer =
                  Http.send(
                      request.request().method().name(),
                      registry.url() + request.request().uri(),
                      body);
              request.response().setStatusCode(answer.status()).end(answer.body());
            });
    PemKeyCertOptions identity =
        new PemKeyCertOptions()
            .setCertPath(Certificate.LOOPBACK.certificate().toString())
            .setKeyPath(Certificate.LOOPBACK.key().toString());
    registryPort =
        vertx
            .createHttpServer(new HttpServerOptions().setSsl(true).setKeyCertOptions(identity))
            .requestHandler(gate)
            .listen(0, "127.0.0.1")
            .await()
            .actualPort();
  }

  /** Creates a user who may do these things, and nothing else. */
  void addUser(String name, List<Grant> allowed) {
    List<AclBinding> acls =
        allowed.stream()
            .map(
                grant ->
                    new AclBinding(
                        grant.resource(),
                        new AccessControlEntry("User:" + name, "*", grant.operation(), ALLOW)))
            .toList();
    try (Admin admin = superuser()) {
      var login =
          new UserScramCredentialUpsertion(
              name, new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096), PASSWORD);
      Provisioning.await(admin.createAcls(acls).all(), "Can't grant " + acls);
      Provisioning.await(
          admin.alterUserScramCredentials(List.of(login)).all(), "Can't add " + name);
    }
  }

  Admin superuser() {
    return Admin.create(Map.of("bootstrap.servers", broker.address()));
  }

  @Override
  public void close() {
    broker.close();
    vertx.close().await();
  }

  private static Map<String, String> settings(int port) {
    Map<String, String> settings = new HashMap<>(Broker.listeners(Ports.free(), Ports.free()));
    settings.merge("listeners", ",SASL_SSL://127.0.0.1:" + port, String::concat);
    settings.put(
        "listener.security.protocol.map",
        "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL");
    settings.put("sasl.enabled.mechanisms", "SCRAM-SHA-512");
    settings.put(
        "listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config",
        "org.apache.kafka.common.security.scram.ScramLoginModule required;");
    settings.put("ssl.keystore.type", "PKCS12");
    settings.put("ssl.keystore.location", Certificate.LOOPBACK.store().toString());
    settings.put("ssl.keystore.password", Certificate.PASSWORD);
    settings.put(
        "authorizer.class.name", "org.apache.kafka.metadata.authorizer.StandardAuthorizer");
    settings.put("create.topic.policy.class.name", ManagedPolicy.class.getName());
    settings.put("super.users", "User:ANONYMOUS");
    return settings;
  }
}

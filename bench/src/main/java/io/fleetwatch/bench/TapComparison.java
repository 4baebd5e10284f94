package io.fleetwatch.bench;

import io.fleetwatch.app.embedded.Broker;
import io.fleetwatch.schemas.Topics;
import io.fleetwatch.schemas.tokens.TokenBatch;
import io.fleetwatch.schemas.tokens.TokenColumns;
import io.fleetwatch.streams.tokens.Judge;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Streamed chunks through a tap that publishes to Kafka, and through unbuffered nginx. */
final class TapComparison {
  private static final int STREAMS = 256;
  private static final int BAD_EVERY = 10_000;
  private static final int ROUNDS_PER_WARM_UP = 2;
  private static final Duration SINGLE_STREAM = Duration.ofMillis(300);

  private static final class Proxy {
    final String name;
    final MeasuredProcess child;
    final int port;
    final Samples perSecond = new Samples();
    final Samples cpuMicros = new Samples();
    final Samples addedMillis = new Samples();
    long chunks;
    long bad;

    Proxy(String name, MeasuredProcess child, int port) {
      this.name = name;
      this.child = child;
      this.port = port;
    }

    StreamLoad.Result carry(StreamLoad load, int streams, Duration length) throws IOException {
      StreamLoad.Result result = load.run(port, streams, length);
      chunks += result.chunks();
      bad += result.bad();
      return result;
    }

    void round(int round, StreamLoad load, Duration length) throws IOException {
      double cpu = child.cpuSeconds();
      StreamLoad.Result full = carry(load, STREAMS, length);
      double rate = full.chunks() / full.seconds();
      double micros = (child.cpuSeconds() - cpu) * 1e6 / full.chunks();
      System.err.printf(
          "tap, %s, %s: %.0f chunks/s, %.1f us of processor each%n",
          RunSize.nameOf(round), name, rate, micros);
      double direct = load.run(load.port(), 1, SINGLE_STREAM).millis().median();
      double added = carry(load, 1, SINGLE_STREAM).millis().median() - direct;
      if (round >= 0) {
        perSecond.add(rate);
        cpuMicros.add(micros);
        addedMillis.add(added);
      }
    }
  }

  private long published;
  private long found;

  private TapComparison() {}

  static void measure(BenchCluster lab, RunSize scale, BenchReport report) throws Exception {
    Installation site = lab.site("tap", List.of(Topics.TOKENS));
    int tapPort = Broker.freePort();
    int nginxPort = Broker.freePort();
    try (StreamLoad load = new StreamLoad();
        CommittedReader<TokenBatch> records = CommittedReader.of(site, site.wire(), Topics.TOKENS);
        MeasuredProcess tapChild = lab.serve(site, "tap", deployment(tapPort, load.port()));
        MeasuredProcess nginxChild = nginx(lab.folder(), nginxPort, load.port())) {
      Proxy tap = new Proxy("tap", tapChild, tapPort);
      Proxy nginx = new Proxy("nginx", nginxChild, nginxPort);
      load.serve("llama", BAD_EVERY);
      for (int round = -ROUNDS_PER_WARM_UP * scale.warmUps(); round < scale.rounds(); round++) {
        tap.round(round, load, scale.spell());
        nginx.round(round, load, scale.spell());
      }
      new TapComparison().verify(records, tap);
      for (Proxy proxy : List.of(tap, nginx)) {
        report.figure("chunks_per_second." + proxy.name, proxy.perSecond);
        report.figure("cpu_us_per_chunk." + proxy.name, proxy.cpuMicros);
        report.figure("added_delay_ms.p50." + proxy.name, proxy.addedMillis);
      }
      report.figure("peak_resident_mb.tap", Samples.of(tapChild.peakMegabytes()));
      report.ratio(
          BenchReport.Ratio.TAP_VS_NGINX, "256_streams", tap.perSecond.over(nginx.perSecond));
      report.ratio(
          BenchReport.Ratio.TAP_CPU_VS_NGINX, "256_streams", tap.cpuMicros.over(nginx.cpuMicros));
    }
  }

  /** The configuration of a tap between two ports. */
  static String deployment(int listen, int upstream) {
    return """
    deployments:
      - name: chat
        engine: vllm
        defaults: {}
        tap: {listen: "127.0.0.1:%d", upstream: "http://127.0.0.1:%d"}
    """
        .formatted(listen, upstream);
  }

  /** A tap that kept up by dropping records would have done less than the job. */
  private void verify(CommittedReader<TokenBatch> records, Proxy tap) throws Exception {
    BenchCluster.await(
        "the tap to publish every token",
        Duration.ofMillis(100),
        () -> {
          records.readToEnd(
              batch -> {
                published += TokenColumns.size(batch);
                found += Judge.judge(batch).violations().size();
              });
          return published >= tap.chunks;
        });
    if (published != tap.chunks || found != tap.bad) {
      throw new IllegalStateException(
          "The tap published %d tokens with %d violations, of %d with %d"
              .formatted(published, found, tap.chunks, tap.bad));
    }
  }

  private static MeasuredProcess nginx(Path folder, int listen, int upstream) throws Exception {
    Path config = folder.resolve("nginx.conf");
    Files.writeString(
        config,
        """
        daemon off;
        worker_processes auto;
        pid nginx.pid;
        events { worker_connections 2048; }
        http {
          access_log off;
          client_body_temp_path nginx; proxy_temp_path nginx; fastcgi_temp_path nginx;
          uwsgi_temp_path nginx; scgi_temp_path nginx;
          keepalive_requests 1000000;
          upstream model { server 127.0.0.1:%d; keepalive 512; keepalive_requests 1000000; }
          server {
            listen 127.0.0.1:%d reuseport;
            location / {
              proxy_pass http://model;
              proxy_http_version 1.1;
              proxy_set_header Connection "";
              proxy_buffering off;
            }
          }
        }
        """
            .formatted(upstream, listen));
    MeasuredProcess child =
        new MeasuredProcess(
            new ProcessBuilder(
                "nginx", "-e", "stderr", "-p", folder.toString(), "-c", config.toString()));
    BenchCluster.await("nginx to listen", Duration.ofMillis(50), () -> accepts(listen));
    return child;
  }

  private static boolean accepts(int port) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.isConnected();
    } catch (IOException e) {
      return false;
    }
  }
}

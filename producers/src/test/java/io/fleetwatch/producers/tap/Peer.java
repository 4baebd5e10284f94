package io.fleetwatch.producers.tap;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.SocketException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One end of a connection, scripted byte by byte. A character stands for the byte of its value. */
final class Peer implements AutoCloseable {
  private static final Pattern LENGTH = Pattern.compile("(?i)\r\ncontent-length: (\\d+)\r\n");

  private final Socket socket;
  private final InputStream in;

  Peer(Socket socket) throws IOException {
    this.socket = socket;
    socket.setSoTimeout(30_000);
    socket.setTcpNoDelay(true);
    this.in = new BufferedInputStream(socket.getInputStream());
  }

  Peer send(String bytes) throws IOException {
    socket.getOutputStream().write(bytes.getBytes(ISO_8859_1));
    return this;
  }

  /** Sends a head of the given lines, and a body with its length. */
  Peer sendWhole(String lines, String body) throws IOException {
    return send(lines + "\r\nContent-Length: " + body.length() + "\r\n\r\n" + body);
  }

  /** Says that it will send no more, and goes on reading. */
  Peer halfClose() throws IOException {
    socket.shutdownOutput();
    return this;
  }

  Peer beginStream() throws IOException {
    return send(
        "HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n");
  }

  /** The empty chunk ends a body. */
  Peer sendChunk(String bytes) throws IOException {
    return send(Integer.toHexString(bytes.length()) + "\r\n" + bytes + "\r\n");
  }

  String head() throws IOException {
    return until("\r\n\r\n");
  }

  String chunk() throws IOException {
    int size = Integer.parseInt(until("\r\n").strip(), 16);
    return read(size + 2).substring(0, size);
  }

  /** Reads a whole message and returns its body. */
  String body() throws IOException {
    return bodyAfter(head());
  }

  String bodyAfter(String head) throws IOException {
    Matcher length = LENGTH.matcher(head);
    if (length.find()) {
      return read(Integer.parseInt(length.group(1)));
    }
    StringBuilder body = new StringBuilder();
    for (String chunk = chunk(); !chunk.isEmpty(); chunk = chunk()) {
      body.append(chunk);
    }
    return body.toString();
  }

  String read(int count) throws IOException {
    byte[] bytes = in.readNBytes(count);
    if (bytes.length < count) {
      throw new EOFException();
    }
    return new String(bytes, ISO_8859_1);
  }

  String until(String end) throws IOException {
    StringBuilder text = new StringBuilder();
    while (text.indexOf(end, Math.max(0, text.length() - end.length())) < 0) {
      text.append(read(1));
    }
    return text.toString();
  }

  /** Waits for the other end to close, and returns what came before that. */
  String untilClosed() throws IOException {
    try {
      return new String(in.readAllBytes(), ISO_8859_1);
    } catch (SocketException reset) {
      return "";
    }
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}

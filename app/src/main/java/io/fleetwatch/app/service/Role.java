package io.fleetwatch.app.service;

import java.util.Locale;

/** A job that an instance can take on. Any role may run on any number of instances. */
public enum Role {
  POLL,
  TAP,
  STREAMS,
  WEB,
  NOTIFY;

  String word() {
    return name().toLowerCase(Locale.ROOT);
  }
}

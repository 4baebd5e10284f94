/** Delivers committed alerts to Alertmanager, Slack and webhooks. */
@NullMarked
package io.fleetwatch.app.notify;

import org.jspecify.annotations.NullMarked;

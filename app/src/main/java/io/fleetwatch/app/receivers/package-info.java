/** What each type of receiver is sent. {@code notify} does the sending. */
@NullMarked
package io.fleetwatch.app.receivers;

import org.jspecify.annotations.NullMarked;

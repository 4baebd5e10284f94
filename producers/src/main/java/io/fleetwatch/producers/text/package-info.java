/** Text and times as people's files hold them, for every reader of such files. */
@NullMarked
package io.fleetwatch.producers.text;

import org.jspecify.annotations.NullMarked;

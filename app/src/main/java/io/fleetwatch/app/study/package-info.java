/** Studies as people see and keep them: the table, the HTML report, import and export. */
@NullMarked
package io.fleetwatch.app.study;

import org.jspecify.annotations.NullMarked;

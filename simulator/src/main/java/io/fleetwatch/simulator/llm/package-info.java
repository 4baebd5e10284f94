/** An LLM server whose sampler can be made to leak, and traffic for it. */
@NullMarked
package io.fleetwatch.simulator.llm;

import org.jspecify.annotations.NullMarked;

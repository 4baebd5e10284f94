package io.fleetwatch.producers.probe;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * A few requests sent in order, with nothing else sent until they have all ended. A server that
 * refreshes its sampler only when a request joins or leaves gets no chance to.
 *
 * @param gap the pause after each request is written, so that the next does not overtake it
 * @param lastWaits whether the last request is sent only when the first has been answered
 */
public record Wave(List<Question> questions, Duration gap, boolean lastWaits) {
  /** Prompts with fewer characters are no use to shorten. */
  private static final int SHORT_PROMPT = 400;

  /** The answers, in the questions' order. */
  List<Answer> send(Caller caller) throws InterruptedException {
    ExecutorService threads =
        Executors.newCachedThreadPool(task -> new Thread(task, "fleetwatch-probe"));
    try {
      List<Future<Answer>> pending = new ArrayList<>();
      for (Question question : questions) {
        if (lastWaits && !pending.isEmpty() && pending.size() == questions.size() - 1) {
          pending.get(0).get();
        }
        Question fresh = question.asking(Prompts.renumbered(question.prompt()));
        CountDownLatch sent = new CountDownLatch(1);
        pending.add(threads.submit(() -> ask(caller, fresh, sent)));
        sent.await();
        Thread.sleep(gap.toMillis());
      }
      List<Answer> answers = new ArrayList<>();
      for (Future<Answer> answer : pending) {
        answers.add(answer.get());
      }
      return answers;
    } catch (ExecutionException e) {
      throw new IllegalStateException("The probe failed", e);
    } finally {
      threads.shutdownNow();
    }
  }

  Wave with(int index, Question other) {
    List<Question> changed = new ArrayList<>(questions);
    changed.set(index, other);
    return new Wave(changed, gap, lastWaits);
  }

  Wave without(int index) {
    List<Question> rest = new ArrayList<>(questions);
    rest.remove(index);
    return new Wave(rest, gap, lastWaits && index > 0 && index < rest.size());
  }

  /** With its long prompts at half their length; the same wave if it has none. */
  Wave halved() {
    List<Question> shorter =
        questions.stream()
            .map(q -> q.prompt().length() > SHORT_PROMPT ? q.asking(Prompts.halved(q.prompt())) : q)
            .toList();
    return shorter.equals(questions) ? this : new Wave(shorter, gap.dividedBy(2), lastWaits);
  }

  private static Answer ask(Caller caller, Question question, CountDownLatch sent)
      throws InterruptedException {
    try {
      return caller.ask(question, sent::countDown);
    } finally {
      sent.countDown();
    }
  }
}

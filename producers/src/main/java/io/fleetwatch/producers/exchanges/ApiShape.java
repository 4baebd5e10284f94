package io.fleetwatch.producers.exchanges;

/** The shape of an exchange. It is told from the content, never from the URL. */
public enum ApiShape {
  CHAT,
  COMPLETIONS,
  RESPONSES,
  SGLANG_NATIVE,
  /** Also the native shape of SageMaker's LMI containers. */
  TGI_NATIVE,
  LLAMACPP_NATIVE,
  OLLAMA_NATIVE;

  public boolean isOpenAiShaped() {
    return this == CHAT || this == COMPLETIONS || this == RESPONSES;
  }
}

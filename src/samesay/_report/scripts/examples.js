// The paste page's examples, by the names of their buttons. Each answer has one error.

export const EXAMPLES = {
  example: {
    question: "Tell me about the Eiffel Tower.",
    response:
      "The Eiffel Tower stands in Paris. It was completed in 1925. It is made of wrought iron.",
    samples: [
      "The Eiffel Tower is a wrought iron tower in Paris. It was completed in 1889.",
      "The Eiffel Tower was completed in 1889 for the World's Fair. It stands in Paris.",
      "The Eiffel Tower stands in Paris. It is made of wrought iron and was finished in 1889.",
    ],
    context: [],
  },
  "context-example": {
    question: "Can I return a jacket that I bought online?",
    response:
      "You can return it within 60 days of delivery. Return shipping is free. " +
      "The refund goes to your original payment method.",
    samples: [],
    context: [
      "Items bought online can be returned within 30 days of delivery. Return shipping is free.",
      "The refund goes to your original payment method within five working days.",
    ],
  },
};

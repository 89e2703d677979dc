"""The premises of a model whose parameters are integrated out one by one, the last of them by quadrature."""

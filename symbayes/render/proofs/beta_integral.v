Set Warnings "-ambiguous-paths".
From Coq Require Import Reals Lra Lia List Permutation QArith Qreals.
From Coquelicot Require Import Coquelicot.
Import ListNotations.
Open Scope R_scope.

(** * The Beta integral *)

Definition kernel (H T : nat) (h : R) : R := h ^ H * (1 - h) ^ T.

(** The Beta function at H + 1 and T + 1. *)
Definition B (H T : nat) : R := INR (fact H) * INR (fact T) / INR (fact (H + T + 1)).

Lemma B_positive H T : 0 < B H T.
Proof. apply Rdiv_lt_0_compat; [apply Rmult_lt_0_compat |]; apply INR_fact_lt_0. Qed.

Lemma B_next_head H T : B (S H) T = INR (S H) / INR (S (H + T + 1)) * B H T.
Proof.
  unfold B. change (S H + T + 1)%nat with (S (H + T + 1)). rewrite !fact_simpl, !mult_INR.
  field. split; [apply INR_fact_neq_0 | now apply not_0_INR].
Qed.

Lemma integral_eq (f g : R -> R) (u v : R) :
  is_RInt f 0 1 u -> (forall h, f h = g h) -> u = v -> is_RInt g 0 1 v.
Proof. intros area same <-. now apply (is_RInt_ext f). Qed.

Lemma integral_scale (f : R -> R) (c u : R) : is_RInt f 0 1 u -> is_RInt (fun h => c * f h) 0 1 (c * u).
Proof. exact (is_RInt_scal f 0 1 c u). Qed.

Lemma integral_add (f g : R -> R) (u v : R) :
  is_RInt f 0 1 u -> is_RInt g 0 1 v -> is_RInt (fun h => f h + g h) 0 1 (u + v).
Proof. exact (is_RInt_plus f g 0 1 u v). Qed.

(** Integration by parts: the product rule, integrated. The boundary term is 1 if T is 0, and else 0. *)
Lemma by_parts H T :
  is_RInt (fun h => INR (S H) * kernel H T h - INR T * kernel (S H) (pred T) h) 0 1 (0 ^ T).
Proof.
  replace (0 ^ T) with (kernel (S H) T 1 - kernel (S H) T 0).
  - apply (is_RInt_derive (kernel (S H) T)); intros h _; unfold kernel.
    + auto_derive; trivial. change (match H with O => 1 | S _ => INR H + 1 end) with (INR (S H)).
      simpl pow. unfold Rminus. ring.
    + apply (ex_derive_continuous (V := R_NormedModule)). now auto_derive.
  - unfold kernel. rewrite pow1. replace (1 - 1) with 0 by ring. simpl. ring.
Qed.

Theorem beta_integral T : forall H, is_RInt (kernel H T) 0 1 (B H T).
Proof.
  induction T as [| T hypothesis]; intro H; assert (INR (S H) <> 0) by now apply not_0_INR.
  - eapply integral_eq; [exact (integral_scale _ (/ INR (S H)) _ (by_parts H 0)) | |].
    + intro h. cbv beta. change (INR 0) with 0. now field.
    + unfold B. replace (H + 0 + 1)%nat with (S H) by lia. rewrite fact_simpl, mult_INR.
      change (INR (fact 0)) with 1. field. auto using INR_fact_neq_0.
  - pose proof (integral_add _ _ _ _ (by_parts H (S T)) (integral_scale _ (INR (S T)) _ (hypothesis (S H)))) as sum.
    eapply integral_eq; [exact (integral_scale _ (/ INR (S H)) _ sum) | |].
    + intro h. cbv beta. simpl pred. now field.
    + unfold B. replace (S H + T + 1)%nat with (H + S T + 1)%nat by lia. rewrite !fact_simpl, !mult_INR.
      simpl pow. field. auto using INR_fact_neq_0.
Qed.
